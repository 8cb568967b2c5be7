#include "subjects/network/waiting.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "endpoint.h"
#include "layout.h"
#include "sys/process.h"

/* Whichever process has the number now, only the very socket is touched. */
static bool shut_down(pid_t pid, __u32 inode)
{
    AUTO_FREE char *directory = xasprintf("/proc/%d/fd", pid);
    AUTO_FREE char *wanted = xasprintf("socket:[%u]", inode);
    AUTO_STRLIST struct strlist numbers = {0};
    AUTO_CLOSE int process = process_open(pid);

    if (process < 0 || file_list(directory, &numbers) < 0)
        return false;
    strlist_for_each(number, &numbers) {
        AUTO_FREE char *link = path_join(directory, number);
        char target[32] = "";
        struct stat status;

        if (readlink(link, target, sizeof(target) - 1) < 0 || !same_string(target, wanted))
            continue;

        AUTO_CLOSE int socket = (int)syscall(SYS_pidfd_getfd, process, strtol(number, NULL, 10), 0);

        return fstat(socket, &status) == 0 && status.st_ino == inode &&
               shutdown(socket, SHUT_RD) == 0;
    }
    return false;
}

void waiting_end(const struct denial *denial)
{
    const struct lg_event *raw = denial->raw;
    struct lg_endpoint endpoint;

    if (raw->kind != LG_KIND_ENDPOINT || raw->action != LG_DENIED ||
        raw->target_bytes < sizeof(endpoint))
        return;
    memcpy(&endpoint, denial->bytes, sizeof(endpoint));
    if (endpoint.waiting_inode && !shut_down((pid_t)raw->actor.pid, endpoint.waiting_inode))
        shut_down((pid_t)endpoint.waiting_pid, endpoint.waiting_inode);
}
