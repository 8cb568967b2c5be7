/* What a guard has refused, and which edits were discarded, in words for a model. */
#pragma once

#include "events/reader.h"

/* Reads the log to its end. Adds nothing if nothing there is for the agent. */
void news_gather(struct log_reader *log, struct text *news);
