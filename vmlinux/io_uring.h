/* An io_uring's requests. It is part of kernel_types.h, whose attribute covers these types. */
#pragma once

enum {
    IORING_OP_OPENAT = 18,
    IORING_OP_OPENAT2 = 28,
    IORING_OP_RENAMEAT = 35,
};

struct io_wq_work {
    int cancel_seq;
};

struct io_worker {
    struct io_wq_work *cur_work;
};

/* It starts with the struct of its operation. */
struct io_kiocb {
    __u8 opcode;
    const struct cred *creds;
    struct io_wq_work work;
};

struct io_rename {
    int flags;
};

struct io_open {
    struct open_how {
        __u64 flags;
    } how;
};
