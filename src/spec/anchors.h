/* Turns a record's paths, checkouts and sockets into the anchors that the file hooks look for. */
#pragma once

#include "base/json.h"
#include "kernel/engine.h"

/* Also stores each anchor's path under "anchors" in the record, for events to name. */
int anchors_install(const struct engine *engine, __u32 guard, json_object *record,
                    struct error *error);
