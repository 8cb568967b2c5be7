/* The events of live-service and remote: their target, their words, and the way out. */
#pragma once

#include "endpoint.h"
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

/* What the relay has against a request. */
struct objection {
    enum lg_rule rule;
    __u32 detail;
    char *text;
};

/* For the client: a line that says what was denied, and then one with the way out. */
char *network_words(const struct lg_endpoint *endpoint, const struct objection *objection);
