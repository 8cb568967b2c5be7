/*
 * A spec as bytes, to cross to another process or to be pinned. They are one JSON object and a NUL,
 * and then the arrays that the object only counts. Paths keep their bytes.
 */
#pragma once

#include "base/text.h"
#include "spec/spec.h"
#include "sys/user.h"

/* Raise it, and migrate, when a field changes its meaning or an older build must not ignore one. */
#define SPEC_VERSION 2

enum spec_form {
    SPEC_PINNED, /* without what is needed only on the way to the kernel */
    SPEC_WHOLE,
};

void spec_encode(const struct spec *spec, enum spec_form form, struct text *bytes);
/* Replaces what `spec` holds. Refuses a field that is missing, mistyped or out of range. */
MUST_CHECK int spec_decode(const struct text *bytes, enum spec_form form, struct spec *spec,
                           struct error *error);

typedef int spec_editor(struct spec *spec, const void *context, struct error *error);

/* Lets `edit` change the spec with all of the user's rights, and none of ours. */
MUST_CHECK int spec_edit_as(const struct user *user, spec_editor *edit, const void *context,
                            struct spec *spec, struct error *error);
