/* The words for what the rule `database` refuses, in an event and in a server's own protocol. */
#pragma once

#include "events/denial.h"
#include "subjects/databases/abi.h"

/* It has the last word on a connection, of which the network has said what it could. */
void databases_advise(const struct denial *denial);
bool databases_describe(struct text *text, json_object *event);
/* One line for the client. The caller frees it. */
char *databases_words(enum lg_database_objection objection, const char *name);
