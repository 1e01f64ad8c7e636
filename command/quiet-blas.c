/* As it loads, OpenBLAS starts a thread for each core, and each spins for a while before it sleeps.
 * We never use them. It is too late for its environment variable by the time any code of ours runs,
 * so the process shows only one core until its libraries have loaded. */
#ifdef __linux__
#define _GNU_SOURCE
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROOM_BYTES (144 << 20) /* its buffer, and what the other libraries take as they load */

static cpu_set_t allowed;

static void hide_cores(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof one, &one);
}

/* Newer versions also take a buffer as they load, and try for ever if there is no room. It is too
 * early for translations. */
static void check_room(void)
{
    static const char message[] = GETTEXT_PACKAGE ": Not enough memory to start OpenBLAS\n";
    void *room = mmap(NULL, ROOM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room != MAP_FAILED) {
        munmap(room, ROOM_BYTES);
        return;
    }
    __attribute__((unused)) const ssize_t written =
        write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

/* A program's pre-initialisers run before its libraries' constructors, and its own after them. */
__attribute__((used, section(".preinit_array"),
               aligned(sizeof(void *)))) static void (*const first[])(void) = {check_room,
                                                                               hide_cores};

__attribute__((constructor)) static void show_cores(void)
{
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
#endif
