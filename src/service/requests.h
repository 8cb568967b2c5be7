/* One caller of the service, in a process of its own. */
#pragma once

#include <sys/socket.h>

_Noreturn void requests_serve(int channel, struct ucred peer);
