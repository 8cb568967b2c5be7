/* The events of live-service, remote and database: their target, their words, and the way out. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "event.h"

void connect_set_target(json_object *target, const struct lg_event *raw, const char *text);

/* " send to 127.0.0.1:6379 (812 redis-server, redis.service)" */
void connect_describe(struct text *text, json_object *target);

/* Gives the event its advice, and the line of policy that would allow it. */
void connect_advise(json_object *event);
