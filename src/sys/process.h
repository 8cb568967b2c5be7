/* What /proc says of a process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

/* Appends the start of /proc/PID/FILE. */
int process_read(pid_t pid, const char *file, struct text *content);
char *process_name(pid_t pid);
bool process_is_named(pid_t pid, const char *name);
/* 0 if there is none. */
pid_t process_parent(pid_t pid);

/* Closes every descriptor but `kept`, with /dev/null for the standard three. Returns its number. */
int process_shed_descriptors(int kept);
