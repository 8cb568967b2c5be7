/* The relay's end of a connection that the kernel has led to it. */
#pragma once

#include "subjects/network/abi.h"
#include "subjects/relay/relay.h"

struct detour {
    struct relay_pass pass;
    int client;
    struct lg_endpoint endpoint; /* where it was going: an address and a port, or a path */
};

/* One that is being served. */
struct visit {
    const struct relay *relay;
    struct detour detour;
    int server;         /* less than 0 until someone has connected */
    struct text unread; /* the client's first bytes, if a subject took them and gave up */
};

struct detour_listeners {
    int tcp;
    int local;
};

/* Opens them, and adds the marks by which the kernel finds them. */
MUST_CHECK int detour_listen(struct spec *spec, struct detour_listeners *listeners);

/* Fills in the endpoint. False for a connection that came by itself. */
bool detour_find(struct detour *detour);
/* The start of the name of the listener's program. */
char *detour_program(const struct detour *detour);
/* The process that sent last, or 0. */
pid_t detour_sender(const struct detour *detour);
/* Connects to the endpoint as this process. Returns a socket, or a negative errno. */
MUST_CHECK int detour_connect(const struct detour *detour);
/* Returns the kernel's answer. `text` may be NULL. */
int detour_ask(const struct detour *detour, enum lg_detour_op op, enum lg_rule rule, __u32 detail,
               const char *text);
/* Asks, and returns whether the act may pass. */
bool detour_passes(const struct relay *relay, const struct detour *detour, enum lg_detour_op op,
                   enum lg_rule rule, __u32 detail, const char *text);
