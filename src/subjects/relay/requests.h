/* A relay's requests to its guard. */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "subjects/relay/abi.h"

/* By this the kernel knows a guard's relay. */
struct relay_pass {
    __u32 guard;
    int badge;
};

/* Returns an enum lg_relay_answer, or something less if no hook answers. */
int relay_ask(struct relay_pass pass, struct lg_relay_request request);
/* The same for a request that may be logged as this process's doing. */
int relay_ask_for(struct relay_pass pass, pid_t client, struct lg_relay_request request);
/* Exempts this process from the rules, should it be inside the job. */
void relay_enlist(struct relay_pass pass);
