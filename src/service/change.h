/* A member's `protect` or `unprotect`, as the body of MESSAGE_STORE. */
#pragma once

#include "guard/amend.h"

struct member_change {
    struct amendment amendment;
    struct text record; /* that it was worked out from */
    struct spec spec;
};

void change_encode(const struct amendment *amendment, const struct text *record,
                   const struct spec *spec, struct text *bytes);
/* The spec is the record's, with no more of the member's than an amendment can change. */
MUST_CHECK int change_decode(const struct text *bytes, uid_t member, struct member_change *change,
                             struct error *error);
void change_free(struct member_change *change);
