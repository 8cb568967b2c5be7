/* Reads the bytes of a policy file, which may turn out to be a FIFO or a device. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

/* Whether an absolute path names one of our own descriptors, as a shell's <(...) does. */
bool policy_file_is_descriptor(const char *path);

/*
 * Unless it `waits`, a file that is not a regular one must come to its end within moments. Returns
 * -EFBIG past DOCUMENT_BYTES_MAX. The words of a failure do not name the file.
 */
MUST_CHECK int policy_file_read(const char *path, bool waits, struct stat *status,
                                struct text *content, struct error *error);
