/* Who called us, and who the job runs as. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "base/error.h"

struct user {
    uid_t uid;
    gid_t gid;
    char *name; /* NULL, as `home`, if the account database does not know the uid */
    char *home;
    bool is_other; /* not who we are now */
};

#define AUTO_USER CLEANUP(user_free)

void user_free(struct user *user);

/* We ourselves, or whoever called sudo, doas or pkexec. */
MUST_CHECK int user_caller(struct user *user, struct error *error);
void user_by_id(uid_t uid, struct user *user);
/* What "~" stands for. NULL if there is no telling. */
const char *user_home(const struct user *user);
/* By name or number. Only root can choose another. */
MUST_CHECK int user_find(const char *name, struct user *user, struct error *error);

/* Takes on the user's rights until user_return(). */
MUST_CHECK int user_borrow(const struct user *user, struct error *error);
void user_return(const struct user *user);
/* Takes them on for good, with HOME, USER and LOGNAME. */
MUST_CHECK int user_become(const struct user *user, struct error *error);

/* For root: until user_end_glance(), paths are looked up with that user's rights. */
void user_glance(uid_t uid, gid_t gid);
void user_end_glance(void);
