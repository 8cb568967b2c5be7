/* The ACL by which one user besides root may read an open log. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* False for root or nobody, or if the file system has no ACLs. */
bool acl_admit(int log, int64_t reader);
/* 0 if only root may read it. */
int64_t acl_reader(int log);
/* The mode that the log should have. With an ACL, the group's bits are the reader's. */
mode_t acl_mode(int log);
