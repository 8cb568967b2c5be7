/* The events of live-service and remote: their target, their words, and the way out. */
#pragma once

#include "events/denial.h"
#include "events/lessons.h"

extern const struct event_kind endpoint_kind;

void network_advise(const struct denial *denial);
bool network_describe(struct text *text, json_object *event);
bool network_learn(struct lessons *lessons, json_object *event, const char *who);

/* " 127.0.0.1:6379 (812 redis-server, redis.service)" */
void network_describe_endpoint(struct text *text, json_object *target);
/* Gives the event this advice, and the entry of connect.allow that would let it pass. */
void network_offer_endpoint(json_object *event, const char *advice);
