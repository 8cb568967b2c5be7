/* Brings the records that earlier builds pinned up to the codec's version. */
#pragma once

#include "base/json.h"

/* Version 1 is the one with no "version". */
void migrate_version_1(json_object *record);
