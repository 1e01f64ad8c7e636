/* As it loads, OpenBLAS starts a thread for each core, and each spins for a while before it sleeps.
 * We never use them. It is too late for its environment variable by the time any code of ours runs,
 * so the process shows only one core until its libraries have loaded. */
#ifdef __linux__
#define _GNU_SOURCE
#include <sched.h>

static cpu_set_t allowed;

static void hide_cores(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof one, &one);
}

/* A program's pre-initialisers run before its libraries' constructors, and its own after them. */
__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = hide_cores;

__attribute__((constructor)) static void show_cores(void)
{
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
#endif
