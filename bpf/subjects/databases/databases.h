/* What a client asks of a PostgreSQL server. */
#pragma once

#include "subjects/databases/database.h"
#include "subjects/databases/libpq.h"
