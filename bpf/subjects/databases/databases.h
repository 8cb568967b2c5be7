/* Which listeners are database servers, and what a client asks where no relay can stand in. */
#pragma once

#include "subjects/databases/database.h"
#include "subjects/databases/libpq.h"
#include "subjects/databases/servers.h"
