/*
 * The hook's folder. It lies in the job's own TMPDIR, so the job may write it, and it goes with the
 * job. It holds the files that an agent loads, and the cursor: how far `hook` has read which log.
 */
#pragma once

#include "events/reader.h"
#include "spec/spec.h"

#define FOLDER_VARIABLE "LIVEGUARD_HOOK"
#define FOLDER_MARK "{folder}"

/* Names it in the spec, and gives the job the variables that lead to it and to this program. */
MUST_CHECK int folder_choose(struct spec *spec, struct error *error);
/* A copy, with the folder's path for each FOLDER_MARK. */
char *folder_fill_in(const struct spec *spec, const char *text);
MUST_CHECK int folder_create(const struct spec *spec, struct error *error);

/* Returns a descriptor that holds the cursor's lock, and sets the reader to its place. */
MUST_CHECK int cursor_open(const char *folder, struct log_reader *reader, struct error *error);
MUST_CHECK int cursor_save(int cursor, const struct log_reader *reader, struct error *error);
