/*
 * A server on a Unix socket knows its client by the user who connects. So for a client that is not
 * the relay's user, as under sudo, a process of root's connects as that one, and hands the socket
 * on.
 */
#pragma once

#include "subjects/network/detour.h"

/* As root, for a guard that stands. The process ends with the relay. */
void door_open(const struct spec *spec);
/* Connects to the detour's endpoint as its client would have. A socket, or a negative errno. */
MUST_CHECK int door_connect(const struct detour *detour);
