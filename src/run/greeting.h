/* How a talk with the service begins. Its form holds for every build, so that they can differ. */
#pragma once

#include <sys/socket.h>

#include "base/error.h"

/* Returns the channel. -ENOENT if there is no service, and -EPROTO if it is another build's. */
MUST_CHECK int greeting_send(struct error *error);
/* The service's side. It leaves the answer to its caller. */
MUST_CHECK int greeting_take(int channel, struct ucred peer, struct error *error);
