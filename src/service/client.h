/* `status` and `protect` for a user who is not root: the service does the part that needs it. */
#pragma once

#include "guard/amend.h"

MUST_CHECK int client_status(struct text *status, struct error *error);
extern const struct amender client_amender;
