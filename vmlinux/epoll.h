/* How a file is watched through epoll. */
#pragma once

#define EPOLLET (1U << 31)

struct file___watched {
    void *f_ep; /* a list of epitems, by their fllink */
} __attribute__((preserve_access_index));

struct epoll_event {
    unsigned int events;
} __attribute__((preserve_access_index));

struct epitem {
    struct hlist_node fllink;
    struct epoll_event event;
} __attribute__((preserve_access_index));
