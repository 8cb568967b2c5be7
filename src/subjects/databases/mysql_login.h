/* The start of a MySQL session, at which both sides are held to the protocol's plain form. */
#pragma once

#include "subjects/databases/mysql_server.h"

/* By the server's greeting, for which it may wait. */
bool mysql_recognizes(struct wire *wire);
/* Passes the greeting and the client's answer on. Returns whether a session follows. */
bool my_log_in(struct mysql *my);
