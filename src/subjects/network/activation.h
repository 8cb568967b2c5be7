/*
 * Socket activation. The first client of such a server sends before the server runs, so the kernel
 * cannot tell its program. systemd can.
 */
#pragma once

#include "spec/spec.h"

/* For each program:NAME in connect.allow, allows the sockets for which systemd would start it. */
void activation_survey(struct spec *spec);
