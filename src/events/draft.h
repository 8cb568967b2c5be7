/* Writes lessons into a policy. */
#pragma once

#include "base/text.h"
#include "events/lessons.h"
#include "policy/policy.h"

/* Adds to a policy's text what `policy`, which is that same one or NULL, does not allow yet. */
MUST_CHECK int draft_text(struct text *file, const struct lessons *lessons,
                          const struct policy *policy, struct error *error);

/* The same for a file, which need not exist. It is replaced whole, and only by a valid policy. */
MUST_CHECK int draft_file(const char *path, const struct lessons *lessons,
                          const struct policy_owner *owner, bool *changed, struct error *error);
