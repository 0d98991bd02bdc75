#include "../common.qh"

vector(vector forward, vector up) angles_with_roll = #51;
float(string a, string b, float length, float start) compare_from = #228;
entity(entity from) duplicate = #400;

void show_words(string label, float count)
{
    string words = "";
    for (float n = 0; n < count; n++)
        words = strcat(words, "<", argv(n), ">");
    show(label, words);
}

void worldspawn()
{
    show("conversions", sprintf("%u|%o|%*d|%G|%1$d", 42, 8, 4, 7, 1.5e-9));
    show("more", sprintf("%V|%-*.*f|%#o|%2$*2$d|%E", '1 2 3', -6, 1, 2.25, 8, 10));
    show("stray sign", sprintf("100%% of 5%"));
    show_words("punctuation", tokenize("spawn(1,2) a:b {c}; 'd e' /* no */ \"f\\\"g\""));
    show_words("separators", tokenizebyseparator("a,b::c,,", ",", "::"));
    show("instr", strcat(instr("hello world", "wor"), "|", instr("a", "b")));
    show("roll", sprintf("%v|%v", angles_with_roll('1 0 0', '0 1 0'), angles_with_roll('0 0 1', '0 1 0')));
    show_number("offset", compare_from("xxabc", "abc", 3, 2));
    show_number("base", log(8, 2));
    show("anglemod", sprintf("%g %g", anglemod(10), anglemod(-730)));
    show_number("bounds the wrong way round", bound(5, 7, 1));
    show("cross", sprintf("%v", crossproduct('1 0 0', '0 1 0')));
    show("ints", strcat(itos(stoi("-12x")), " ", htos(stoh("0xFF")), " ", ftos(itof(ftoi(300), 8, 2))));
    show("plain", strconv(2, 1, 1, "\xe1b\x13\xb2!"));
    show_number("red", str2chr(strconv(0, 2, 0, "a"), 0));
    show("padded", strcat(strpad(3, "a"), "|", strpad(-3, "b")));
    show("info", infoadd(infoadd("\\a\\1\\b\\2", "a", "3"), "b", ""));
    show("info value", infoget("\\a\\1\\b\\2", "b"));
    show("colours", strcat(strdecolorize("^1a^xF0fb^^c^"), ftos(strlennocol("^1ab"))));
    show_number("date", strlen(strftime(FALSE, "%Y-%m-%d %H:%M:%S %% %Q")));

    entity e = spawn();
    float field = findentityfield("origin");
    putentityfieldstring(field, e, "1 2.5 3");
    entity copy = duplicate(e);
    show(entityfieldname(field), strcat(ftos(entityfieldtype(field)), ": ", getentityfieldstring(field, copy)));
    show("no such field", entityfieldname(numentityfields()));
    remove(e);
    show("freed", sprintf("%g %g", wasfreed(e), wasfreed(copy)));
}
