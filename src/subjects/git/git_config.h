/* Git's settings, as `git config --list` gives them. */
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

/* One answer of git's. */
struct git_listing {
    struct git_listing *next;
    char *file;
    struct git_config own; /* what that file says itself */
    struct git_config all; /* with what it includes, and the user's and the system's settings */
};

/* The answers so far, so that git is asked once about each file. */
struct git_listings {
    struct git_listing *first;
    bool lacks_git;
};

/*
 * The config of the repository whose common directory this is. It is empty if there is no such
 * file and, after a warning, if git is not installed.
 */
MUST_CHECK int git_config_of_repository(struct git_listings *listings, const char *common,
                                        const struct git_listing **listing, struct error *error);
/* The same for a work tree's .gitmodules, which has only `own` settings. */
MUST_CHECK int git_config_of_modules(struct git_listings *listings, const char *tree,
                                     const struct git_listing **listing, struct error *error);
void git_listings_free(struct git_listings *listings);

/* The last setting of a key, or NULL. */
const struct git_setting *git_config_find(const struct git_config *config, const char *key);
/* The subsection if the key is `section`.SUBSECTION.`name`, or NULL. The caller frees it. */
char *git_subsection(const char *key, const char *section, const char *name);
/* False for NULL too. */
bool git_setting_is_true(const struct git_setting *setting);
