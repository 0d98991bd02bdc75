/* On Windows, the library must stay loaded once a host has called the given export.
 * src/platform/windows.rs says why. */

#include <assert.h>
#include <windows.h>

int main(int argc, char **argv)
{
    assert(argc == 3);
    HMODULE library = LoadLibraryA(argv[1]);
    assert(library);
    /* One export only keeps this argument, and the other takes it for an unknown version. */
    ((void (*)(void *))GetProcAddress(library, argv[2]))(main);
    FreeLibrary(library);
    assert(GetModuleHandleA("multiprogs_module.dll"));
}
