/* The settings for checkouts. */
#pragma once

#include "policy/setting.h"
#include "spec/spec.h"

extern const struct setting no_checkout_setting, checkouts_setting, git_writable_setting,
    git_programs_setting;

/* Makes a checkout the job's own, to write in. */
void checkout_adopt(struct spec *spec, const char *root);
