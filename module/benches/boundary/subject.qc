// What the three hosts run: a small function to call, and a loop that calls a small builtin.

#include "quake3.qh"

float(float a, float b) host_add = #0;

float add(float a, float b)
{
    return a + b;
}

void call_out(float times)
{
    while (times--)
        host_add(times, 1);
}

float vm_main(float command)
{
    if (command == GAME_CONSOLE_COMMAND)
        for (float times = arg_float(0); times > 0; times--)
            syscall(G_ARGC);
    if (command == GAME_CLIENT_COMMAND)
        for (float words = arg_float(0); words > 0; words--)
            syscall(G_ARGV, 0);
    return command + 1;
}

float(float command) entry()
{
    return vm_main;
}
