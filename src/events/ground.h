/* Which `write.allow` entry would let a refused write pass. */
#pragma once

#include <stdbool.h>

/* Whether the directory holds the files of many programs, so that no entry should name it. */
bool ground_is_broad(const char *directory, const char *home);
/* The file's directory, or the file itself if that is broad. A directory stands for itself. */
char *ground_entry_for(const char *path, bool is_directory, const char *home);
/* With "~" for the home directory. */
char *ground_spelling(const char *path, const char *home);
