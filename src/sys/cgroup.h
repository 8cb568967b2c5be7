/* Cgroups, named as /proc/PID/cgroup prints them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* Where cgroup v2 is mounted, or NULL. */
const char *cgroup_mount(void);
char *cgroup_path(const char *cgroup);

/* NULL if the process is gone. */
char *cgroup_of(pid_t pid);

/* Understands --cgroup: a path under the mount, a name, or "self". The cgroup need not exist. */
int cgroup_resolve(const char *argument, char **cgroup, struct error *error);

int cgroup_open(const char *cgroup, struct error *error);
/* -ESTALE once the cgroup has been removed. */
int cgroup_open_id(uint64_t id);
uint64_t cgroup_id(int directory);
/* Whether it is the machine's root cgroup; the root of a cgroup namespace is not. */
bool cgroup_is_root(int directory);
bool cgroup_populated(int directory);

/* Makes a cgroup, lets the user manage what lies below it, and returns its directory. */
int cgroup_create(const char *cgroup, uid_t uid, gid_t gid, struct error *error);
/* Removes it and those below it, as far as they are empty. */
void cgroup_remove(const char *cgroup);

/* Whether the cgroup is, or lies in, the cgroup of a systemd unit. */
bool cgroup_in_unit(const char *cgroup, const char *unit);
