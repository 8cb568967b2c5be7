/* The client/server protocol of MySQL and MariaDB. */
#pragma once

#include "subjects/databases/session.h"

/* By the server's greeting, for which it may wait. */
bool mysql_recognizes(struct wire *wire);

extern const struct protocol mysql_protocol;
