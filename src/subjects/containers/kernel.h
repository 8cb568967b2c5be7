/* The relay's requests to its guard. `socket` is a connection that it has accepted. */
#pragma once

#include "subjects/containers/owner.h"

/* Reports an act of the socket's peer. True under --audit or a waiver; false with no answer. */
bool kernel_lets_pass(const struct owner *owner, int socket, const char *operation,
                      const char *object, const char *name);

/* These take one of the job's containers, as it is inspected. They return whether it worked. */

/* From now on, processes that turn up in its cgroup are the job's. It is not being started. */
bool kernel_add_container(const struct owner *owner, int socket, json_object *container);
/* The same, but it is: so it counts as running, and has its fixed ports. */
bool kernel_expect_start(const struct owner *owner, int socket, json_object *container);
/* Whether any of its processes has turned up in a cgroup of its own on this machine. */
bool kernel_holds(const struct owner *owner, int socket, json_object *container);
/* Logs that it was started, and that none has. */
bool kernel_report_unheld(const struct owner *owner, int socket, json_object *container);
/* Its published ports and its addresses are the job's, for as long as it runs. */
bool kernel_add_endpoints(const struct owner *owner, int socket, json_object *container);
