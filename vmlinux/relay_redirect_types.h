/* What only the program that leads clients to a relay reads. */
#pragma once

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct bpf_sock_addr_kern {
    void *uaddr;
    __u32 uaddrlen;
};

struct mount___numbered {
    int mnt_id;
};

#pragma clang attribute pop
