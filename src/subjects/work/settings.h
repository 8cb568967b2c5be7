/* The settings for work that git cannot bring back. */
#pragma once

#include "spec/spec.h"

extern const struct setting rebuilt_setting, precious_setting;
extern const struct setting keep_setting, file_max_setting, checkout_max_setting, days_setting;
/* Facts: the checkouts whose uncommitted work is listed, by the number of their table. */
extern const struct setting surveyed_setting;
/* The trees that have a keeper, where those keep their copies, and how their addresses start. */
extern const struct setting kept_trees_setting, store_setting, keeper_address_setting;

bool keeps_copies(const struct spec *spec);
/* Whether the job's work is a person's, as an agent's is. */
bool keeps_jobs_work(const struct spec *spec);
bool needs_keepers(const struct spec *spec);
uid_t keeper_uid(const struct spec *spec);
