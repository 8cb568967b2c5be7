/* The parts of a name that will be others in the next run, or that mark a file as another's aid. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct fleeting {
    size_t stem;  /* the length of what comes before the first such part; all, if there is none */
    bool differs; /* from run to run: it is random, a time or a PID */
};

/* As in NAME.lock, NAME~, NAME.445 and tmpq3k_x81b. `pid` is that of the name's maker. */
struct fleeting fleeting_find(const char *name, pid_t pid);
bool fleeting_has_random_part(const char *name);

/* A glob for a socket's address that holds after its listener, `pid`, has been restarted. */
char *fleeting_socket_glob(const char *address, pid_t pid);
