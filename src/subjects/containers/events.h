/* The events of the rule `container`, and their words. */
#pragma once

#include "base/json.h"
#include "base/text.h"

/* An operation that is audited in any guard, since it is known only afterwards. */
#define CONTAINER_UNHELD "unguarded start"

/* From the kernel's texts: the operation, the kind of object, and its name. */
void container_set_target(json_object *target, const struct strlist *texts);
/* " stop of container web", or " orphan volume data" for a target without an operation. */
void container_describe(struct text *text, json_object *target);
/* Sets the event's "because" and "allow". It may also be one of a direct connection. */
void container_advise(json_object *event, const char *relay);

/* All of that on one line, for the client that was refused. */
char *container_denial(const char *operation, const char *object, const char *name);
