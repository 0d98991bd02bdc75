// Uses every trap on a console command, and prints what it got between angle brackets.

#include "quake3.qh"

float fail_on;
float first_handler(float command);

void show(string text)
{
    print("<", text, ">\n");
}

string word(float index)
{
    return syscall(G_ARGV, index);
}

float second_handler(float command)
{
    if (command != GAME_CONSOLE_COMMAND)
        return 0;
    show("second");
    set_vmmain(first_handler);
    return 1;
}

void read_file(string name)
{
    float file = syscall(G_FS_FOPEN_FILE, name, FS_READ);
    if (!file)
        return show("no file");
    string start = syscall(G_FS_READ, 3, file), rest = syscall(G_FS_READ, 1000000, file);
    string beyond = syscall(G_FS_READ, 10, file);
    syscall(G_FS_FCLOSE_FILE, file);
    show(strcat(start, "|", rest, "|", beyond));
}

void read_entities()
{
    string all;
    for (string token = syscall(G_GET_ENTITY_TOKEN); token; token = syscall(G_GET_ENTITY_TOKEN))
        all = strcat(all, token, "|");
    show(all);
}

string repeated(string text, float times)
{
    string all;
    while (times--)
        all = strcat(all, text);
    return all;
}

void misuse(string how)
{
    switch (how) {
    case "number": syscall(stof(word(2))); break;
    case "count": syscall(G_CVAR_SET, "x"); break;
    case "string": syscall(G_PRINT, 1.5); break;
    case "fraction": syscall(G_ARGV, 0.5); break;
    case "client": syscall(G_GET_USERINFO, 8); break;
    case "configstring": syscall(G_SET_CONFIGSTRING, 1024, "x"); break;
    case "handle": syscall(G_FS_READ, 1, 5); break;
    case "write": syscall(G_FS_FOPEN_FILE, "new.txt", 1); break;
    case "when": syscall(G_SEND_CONSOLE_COMMAND, 3, "echo\n"); break;
    case "cvar": syscall(G_CVAR_SET, word(2), "64"); break;
    case "type": syscall(G_SEND_CONSOLE_COMMAND, EXEC_APPEND, word(2)); break;
    case "quote": syscall(G_CVAR_SET, "x", "\"; writeconfig x"); break;
    case "read": read_file(word(2)); break;
    case "long": syscall(G_SEND_SERVER_COMMAND, -1, repeated("x", 1023)); break;
    case "argument": arg_int(12); break;
    case "handler": set_vmmain(__NULL__); break;
    case "files":
        while (1) syscall(G_FS_FOPEN_FILE, "notes.txt", FS_READ);
    case "cvars":
        for (float n = 0;; n++) syscall(G_CVAR_SET, strcat("v", ftos(n)), "1");
    case "configstrings":
        for (float index = 32;; index++) syscall(G_SET_CONFIGSTRING, index, repeated("x", 999));
    }
}

float console_command()
{
    switch (word(0)) {
    case "words": show(strcat(ftos(syscall(G_ARGC)), "|", word(1), "|", word(2), "|", word(9))); break;
    case "say_long": syscall(G_PRINT, strcat("<", repeated("%s", 5000), ">\n")); break;
    case "clock": show(ftos(syscall(G_MILLISECONDS) > 0 && syscall_int(G_REAL_TIME) > 1000000000i)); break;
    case "put_cvar": syscall(G_CVAR_SET, word(1), word(2)); break;
    case "get_cvar":
        show(strcat(syscall(G_CVAR_VARIABLE_STRING_BUFFER, word(1)), "|",
                    ftos(syscall(G_CVAR_VARIABLE_INTEGER_VALUE, word(1)))));
        break;
    case "config":
        syscall(G_SET_CONFIGSTRING, 700i, word(1));
        show(syscall(G_GET_CONFIGSTRING, 700));
        break;
    case "map_name": show(info_value(syscall(G_GET_SERVERINFO), "mapname")); break;
    case "rename":
        syscall(G_SET_USERINFO, 0, strcat("\\name\\", word(1)));
        show(syscall(G_GET_USERINFO, 0));
        break;
    case "announce": syscall(G_SEND_SERVER_COMMAND, -1, "print \"to all\""); break;
    case "queue":
        syscall(G_SEND_CONSOLE_COMMAND, EXEC_APPEND, "echo fourth\n");
        syscall(G_SEND_CONSOLE_COMMAND, EXEC_INSERT, "echo third\n");
        syscall(G_SEND_CONSOLE_COMMAND, EXEC_NOW, "echo first\n");
        syscall(G_SEND_CONSOLE_COMMAND, EXEC_NOW, "echo second\n");
        break;
    case "map_now": syscall(G_SEND_CONSOLE_COMMAND, EXEC_NOW, "map void\n"); break;
    case "type": syscall(G_SEND_CONSOLE_COMMAND, EXEC_NOW, word(1)); break;
    case "read": read_file(word(1)); break;
    case "entities": read_entities(); break;
    case "swap": set_vmmain(second_handler); break;
    case "fail_on": fail_on = stof(word(1)); break;
    case "flood":
        for (float sent = 0; sent < 70; sent++)
            syscall(G_SEND_SERVER_COMMAND, 0, "print x");
        show("flooded");
        break;
    case "misuse": misuse(word(1)); break;
    default: return 0;
    }
    return 1;
}

float first_handler(float command)
{
    if (command == GAME_INIT)
        show(strcat("init|", ftos(arg_float(2)), "|", ftos(arg_int(2) == 1i)));
    if (command == GAME_SHUTDOWN)
        show(strcat("shutdown|", ftos(arg_float(0))));
    if (fail_on && command == fail_on)
        syscall(G_ERROR, "failed as asked: 100%s");
    if (command == GAME_CONSOLE_COMMAND)
        return console_command();
    // The engine would take this for a pointer.
    if (command == GAME_CLIENT_CONNECT)
        return info_value(syscall(G_GET_USERINFO, arg_int(0)), "name") == "odd" ? -1 : 0;
    return 0;
}

float(float command) entry()
{
    return first_handler;
}

float no_handler()
{
    return 7;
}
