/* Who may read a log besides root: the user who made its guard. They cannot change it. */
#pragma once

#include <sys/types.h>

#include "events/log.h"

/* As log_start(), but a log of that name that had another reader is set aside first. */
MUST_CHECK int readers_start_log(const char *name, int64_t reader, struct log_position *start,
                                 struct error *error);
/* Fails if any generation of the log is not this user's to read. */
MUST_CHECK int readers_check_name(const char *name, int64_t reader, struct error *error);
/* Lets the user read an open log, if its file system has ACLs. Does nothing for root or nobody. */
void readers_admit(int log, int64_t reader);
/* Whether we may read any generation of the log. */
bool readers_include_us(const char *name);
