/* driver FOLDER CASE THOUSANDS: crosses the boundary that many thousand times, and prints the
 * nanoseconds of CPU time that it took. For ioquake3 it plays an engine whose traps do nothing. */

#define _POSIX_C_SOURCE 200809L
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "multiprogs.h"

enum { BATCH = 1000 };
enum { GAME_INIT = 0, GAME_CLIENT_COMMAND = 6, GAME_CLIENT_THINK = 7, GAME_CONSOLE_COMMAND = 9 };
enum { G_ERROR = 1, G_ARGV = 9, G_FS_FOPEN_FILE = 10, G_FS_READ = 11 };

void dllEntry(intptr_t (*syscall)(intptr_t, ...));
intptr_t vmMain(int, int, int, int, int, int, int, int, int, int, int, int, int);

static const mp_api *mp;
static mp_vm *vm;
static const mp_global *add, *call_out;
static char progs[1 << 16];
static size_t progs_size;

static void must(mp_error *error)
{
    if (error) {
        fprintf(stderr, "%s\n", mp->error_report(error));
        exit(EXIT_FAILURE);
    }
}

static mp_error *host_add(mp_vm *vm, void *user, const mp_value *in, uint32_t count, mp_value *out)
{
    out->number = in[0].number + in[1].number;
    return NULL;
}

static intptr_t engine(intptr_t trap, ...)
{
    va_list list;
    va_start(list, trap);
    void *first = va_arg(list, void *), *second = va_arg(list, void *);
    va_end(list);
    switch (trap) {
    case G_ERROR: must(mp->new_error(first)); break;
    case G_ARGV: strcpy(second, "say"); break;
    case G_FS_READ: memcpy(first, progs, progs_size); break;
    case G_FS_FOPEN_FILE: *(int *)second = strcmp(first, "subject.dat") == 0; return progs_size;
    }
    return 0;
}

static void command(int number, int argument)
{
    vmMain(number, argument, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

static void start(const char *folder)
{
    mp = multiprogs_get_api(MP_API_VERSION);
    must(mp->create(folder, "subject.dat", NULL, 0, &vm));
    must(mp->define_builtin(vm, 0, "host_add", host_add, NULL));
    must(mp->find_global(vm, "add", MP_FUNCTION, &add));
    must(mp->find_global(vm, "call_out", MP_FUNCTION, &call_out));

    char path[4096];
    snprintf(path, sizeof path, "%s/subject.dat", folder);
    progs_size = fread(progs, 1, sizeof progs, fopen(path, "rb"));
    setenv("MULTIPROGS_ENTRYPOINT", "subject.dat:entry", 1);
    dllEntry(engine);
    command(GAME_INIT, 0);
}

static void c_in(void)
{
    mp_value arguments[2] = {{{1}}, {{2}}}, sum;
    for (int turn = 0; turn < BATCH; turn++)
        must(mp->call(vm, add, arguments, 2, &sum));
}

static void c_out(void) { must(mp->call(vm, call_out, &(mp_value){{BATCH}}, 1, NULL)); }

static void ioquake3_in(void)
{
    for (int turn = 0; turn < BATCH; turn++)
        command(GAME_CLIENT_THINK, 0);
}

static void ioquake3_out(void) { command(GAME_CONSOLE_COMMAND, BATCH); }
static void ioquake3_text(void) { command(GAME_CLIENT_COMMAND, BATCH); }

static const struct {
    const char *name;
    void (*batch)(void);
} cases[] = {
    {"c/call in", c_in},
    {"c/builtin out", c_out},
    {"ioquake3/call in", ioquake3_in},
    {"ioquake3/builtin out", ioquake3_out},
    {"ioquake3/builtin out for a string", ioquake3_text},
};

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
    for (size_t index = 0; argc == 4 && index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(cases[index].name, argv[2]) != 0)
            continue;
        start(argv[1]);
        cases[index].batch();
        long long began = now();
        for (long left = atol(argv[3]); left > 0; left--)
            cases[index].batch();
        printf("%lld", now() - began);
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
