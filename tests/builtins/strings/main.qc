#include "../common.qh"

void worldspawn()
{
    show("whole", ftos(-12));
    show("fraction", ftos(1.26));
    show("vector", vtos('1 -2.5 300'));
    show("round trip", vtos(stov(vtos('4 5 6'))));
    show_number("stof", stof(" -1.5kg"));
    show("two at once", strcat(ftos(1), "+", ftos(2)));
    show_number("bytes", strlen("\xe1b"));
    show("middle", substring("abcdef", 1, 3));
    show("past the end", substring("abc", 2, 9));
    show("beyond", substring("abc", 7, 1));
    show("from the end", substring("abcdef", -2, -1));
    show_number("byte", str2chr("\xe1b", 0));
    show_number("no byte", str2chr("a", 5));
    show("from bytes", chr2str(72, 105));
    show_number("position", strstrofs("banana", "an", 2));
    show_number("absent", strstrofs("banana", "x"));
    show_number("same but for case", strcasecmp("Quad", "qUAD"));
    show_number("order", strcasecmp("a", "B"));
    show("upper", strtoupper("a1z"));
    show("replaced", strreplace("an", "AN!", "banana"));

    show("padded", sprintf("%5d|%-4s|%03d|%+d%%", 42, "ab", -7, 1));
    show("places", sprintf("%.2f %x %c %.2s", 3.14159, 255, 65, "xyz"));
    show("general", sprintf("%g %g %g %e", 0.5, 1234567, 0.00001, 10));
    show("ints", sprintf("%i %ld %lx %hi %i", 42i, -7i, 255i, 3, 16777217i));
    show("digits", sprintf("%.3d %.4x %#x %#06X %e", -5, 255, 255, 255, pow(10, 40)));
    show("vector", sprintf("%v", '1 -2.5 0'));

    show_number("words", tokenize("give \"rocket launcher\" 5 // now"));
    show("quoted", argv(1));
    show("last", argv(-1));
    show("none", argv(3));
}
