/* Work that git cannot bring back: the rules that keep it, and what its keeper must know. */
#pragma once

#include "subjects/work/keeper_requests.h"
#include "subjects/work/precious.h"
#include "subjects/work/uncommitted.h"
