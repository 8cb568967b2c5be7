/* Processes, and what /proc says of them. What cannot be read, as of one that is gone, is empty. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

/* Appends the start of /proc/PID/FILE. */
void process_read(pid_t pid, const char *file, struct text *content);
char *process_name(pid_t pid);
/* A line of /proc/PID/status, without its key. */
char *process_status(pid_t pid, const char *key);
/* 0 if there is none. */
pid_t process_parent(pid_t pid);

/* pidfd_open() and pidfd_send_signal(), which glibc has only from 2.36. */
int process_open(pid_t pid);
void process_signal(int pidfd, int signal);
/* Whether it has not been reaped, so that no other process can have had its PID. */
bool process_keeps_pid(int pidfd);

/* Closes every descriptor but `kept`, with /dev/null for the standard ones. Returns its number. */
int process_shed_descriptors(int kept, bool keep_stderr);
/* Leaves the caller's session, directory and signals behind, and takes this name. */
void process_detach(const char *name);
/* Sends the hooks a request as signal 0. Returns the errno that they answer with, or 0 for none. */
int process_ask_hooks(int magic, const void *request);
