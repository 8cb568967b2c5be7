/* Cgroups, named as /proc/PID/cgroup prints them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strlist.h"

/* Where cgroup v2 is mounted, or NULL. */
const char *cgroup_mount(void);
char *cgroup_path(const char *cgroup);

/* NULL if the process is gone. */
char *cgroup_of(pid_t pid);

/* Understands --cgroup: a path under the mount, a name, or "self". The cgroup need not exist. */
MUST_CHECK int cgroup_resolve(const char *argument, char **cgroup, struct error *error);

MUST_CHECK int cgroup_open(const char *cgroup, struct error *error);
/* -ESTALE once the cgroup has been removed. */
int cgroup_open_id(uint64_t id);
uint64_t cgroup_id(int directory);
/* Whether it is the machine's root cgroup; the root of a cgroup namespace is not. */
bool cgroup_is_root(int directory);
bool cgroup_populated(int directory);
/* The number after `key` in a control file, or its only one for "". 0 if there is none. */
int64_t cgroup_number(int directory, const char *file, const char *key);

/* Returns its directory. */
MUST_CHECK int cgroup_create(const char *cgroup, struct error *error);
/* Lets the user make cgroups below it, and move processes among those. */
MUST_CHECK int cgroup_hand_over(int directory, uid_t uid, gid_t gid, struct error *error);
/* Removes it and those below it, as far as they are empty. */
void cgroup_remove(const char *cgroup);

/* Adds it and those below it, as far as they hold a process. */
void cgroup_list(const char *cgroup, struct strlist *cgroups);

/* If our cgroup has run into its memory.max, makes that the error. Otherwise returns `code`. */
MUST_CHECK int cgroup_blame_memory(struct error *error, int code);

/* For a process that outlives `attach`. Inside another job it stays, as it is a member anywhere. */
void cgroup_leave_callers(void);
