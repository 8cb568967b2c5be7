/* For rules/deputy.h, until it calls heritage_of() itself. */
#pragma once

#include "state/place.h"

#define all_flags flags
#define place_locate(guard, dentry, place) ((place)->heritage = heritage_of((guard), (dentry)))
