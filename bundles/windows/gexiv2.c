/* Passes each call of gexiv2 on to the copy that GIMP's own libraries have loaded. Its DLL changed
 * its name with version 0.16, and Windows would refuse a program that imports from the other one.
 */
#include <windows.h>

static FARPROC find(const char *name)
{
    HMODULE library = GetModuleHandleW(L"libgexiv2-0.16-4.dll");
    return GetProcAddress(library ? library : GetModuleHandleW(L"libgexiv2-2.dll"), name);
}

/* A jump leaves the arguments as they are, whatever their types. */
#define FORWARD(name)                                                                              \
    __attribute__((used)) static FARPROC real_##name;                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        real_##name = find(#name);                                                                 \
    }                                                                                              \
    __asm__(".text; .globl " #name "; " #name ": jmp *real_" #name "(%rip)");

#include "gexiv2-names.h"
