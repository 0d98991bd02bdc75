#pragma target fte
#include "../common.qh"

__variant *(int bytes) memalloc = #384;
void(__variant *block) memfree = #385;
void(__variant *to, __variant *from, int bytes) memcpy = #386;
void(__variant *to, int byte, int bytes) memfill8 = #387;

float copied[3];

void worldspawn()
{
    float list = buf_create(), other_list = buf_create();
    bufstr_set(list, 2, "c");
    show("added", sprintf("%g %g", bufstr_add(list, "b", FALSE), bufstr_add(list, "a", TRUE)));
    buf_copy(list, other_list);
    buf_sort(list, 0, FALSE);
    show("sorted", strcat(buf_implode(list, ","), " ", ftos(buf_getsize(list))));
    bufstr_free(other_list, 3);
    show("copy", strcat(buf_implode(other_list, ","), " ", ftos(buf_getsize(other_list))));
    show("gap", bufstr_get(other_list, 1));
    buf_del(list);
    show_number("handle again", buf_create());

    float *numbers = (float *)memalloc(12);
    numbers[0] = 1;
    numbers[2] = numbers[1] + 3;
    memcpy(&copied[0], numbers, 12);
    show("copied", sprintf("%g %g %g", copied[0], copied[1], copied[2]));
    memfill8(numbers, 0, 4);
    show("cleared", sprintf("%g %g", numbers[0], numbers[2]));
    memfree(numbers);
    numbers = (float *)memalloc(12);
    show_number("fresh", numbers[2]);
}
