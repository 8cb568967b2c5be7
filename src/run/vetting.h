/* The service believes the socket about who asks, and of a spec only what binds their own job. */
#pragma once

#include <sys/socket.h>

#include "run/channel.h"
#include "spec/codec.h"

#define MEMBER_MESSAGE_BYTES (32 << 20)
/* Of a spec's JSON, which every reader of the guard's events must parse. */
#define MEMBER_RECORD_BYTES (2 << 20)

/* channel_receive() within those limits, with a failure in words. */
MUST_CHECK int vetting_receive(int channel, struct text *body, struct error *error);
/* spec_decode() for a spec that must name nobody else, and leave no path for root to look at. */
MUST_CHECK int vetting_decode(const struct text *bytes, enum spec_form form, uid_t member,
                              struct spec *spec, struct error *error);
/* Checks that the spec's two processes are the member's, whose pidfds are open, and completes it.
 */
MUST_CHECK int vetting_admit_job(struct spec *spec, struct ucred member, int supervisor, int job,
                                 struct error *error);
