/*
 * Reads the syntax of git-config(1). Git itself is not asked: it may be missing, and it would run
 * with the caller's environment. libgit2 is too large a library to load for this alone.
 */
#pragma once

#include <stdbool.h>

#include "base/cleanup.h"
#include "base/error.h"

struct git_setting {
    char *key;   /* section[.subsection].name; the section and the name are in lower case */
    char *value; /* NULL for a name that stands alone */
};

struct git_config {
    struct git_setting *items;
    size_t count;
};

#define AUTO_GIT_CONFIG CLEANUP(git_config_free)

/* Appends the settings. A line that git would reject is passed over. */
void git_config_parse(const char *text, struct git_config *config);
/* The same for a file, which need not exist. Includes are not followed. */
MUST_CHECK int git_config_read(const char *directory, const char *name, struct git_config *config,
                               struct error *error);
/* Appends the user's and the system's settings, and what any include names, on any condition. */
MUST_CHECK int git_config_add_outer(const char *directory, struct git_config *config,
                                    struct error *error);
void git_config_free(struct git_config *config);

/* The last setting of a key, or NULL. */
const struct git_setting *git_config_find(const struct git_config *config, const char *key);
/* The subsection if the key is `section`.SUBSECTION.`name`, or NULL. The caller frees it. */
char *git_subsection(const char *key, const char *section, const char *name);
/* False for NULL too. */
bool git_setting_is_true(const struct git_setting *setting);
