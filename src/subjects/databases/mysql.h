/* The client/server protocol of MySQL and MariaDB. */
#pragma once

#include "subjects/databases/session.h"

extern const struct protocol mysql_protocol;
