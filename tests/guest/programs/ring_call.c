/* ring_call [-p] CALL PATH [OTHER]: one change to a file, by an io_uring. Exits with its errno. */
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BAD_USAGE 99

static struct io_uring_sqe request_for(const char *call, const char *path, const char *other)
{
    struct io_uring_sqe request = {.fd = AT_FDCWD, .addr = (unsigned long)path};

    if (other) {
        request.opcode = IORING_OP_RENAMEAT;
        request.len = AT_FDCWD;
        request.addr2 = (unsigned long)other;
        request.rename_flags = strcmp(call, "exchange") == 0 ? RENAME_EXCHANGE : 0;
    } else if (strcmp(call, "unlink") == 0) {
        request.opcode = IORING_OP_UNLINKAT;
    } else {
        request.opcode = strcmp(call, "mkdir") == 0 ? IORING_OP_MKDIRAT : IORING_OP_OPENAT;
        request.len = 0755;
        if (request.opcode == IORING_OP_OPENAT)
            request.open_flags = O_WRONLY | (strcmp(call, "overwrite") ? 0 : O_CREAT | O_TRUNC);
    }
    return request;
}

static char *map(int ring, size_t size, off_t offset)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

    if (memory == MAP_FAILED)
        err(BAD_USAGE, "mmap");
    return memory;
}

/* With -p a kernel thread polls the ring, as under libuv, and the ring has its own credentials. */
int main(int argc, char **argv)
{
    bool polls = argc > 1 && strcmp(argv[1], "-p") == 0;
    struct io_uring_params layout = {.flags = polls ? IORING_SETUP_SQPOLL : 0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &layout);

    if (ring < 0 || argc < 3 + polls)
        err(BAD_USAGE, "no ring, or too few arguments");

    char *queues = map(ring, layout.cq_off.cqes + 64, IORING_OFF_SQ_RING);
    struct io_uring_sqe request = request_for(argv[1 + polls], argv[2 + polls], argv[3 + polls]);

    /* The worker then acts with credentials that are not its own, as overlayfs does. */
    if (!polls) {
        request.flags = IOSQE_ASYNC;
        request.personality =
            syscall(SYS_io_uring_register, ring, IORING_REGISTER_PERSONALITY, NULL, 0);
        if (setegid(getegid() + 1) < 0)
            err(BAD_USAGE, "setegid");
    }
    memcpy(map(ring, sizeof(request), IORING_OFF_SQES), &request, sizeof(request));
    __atomic_store_n((unsigned *)(queues + layout.sq_off.tail), 1, __ATOMIC_SEQ_CST);
    if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP,
                NULL, 0) < 0)
        err(BAD_USAGE, "io_uring_enter");

    int result = ((struct io_uring_cqe *)(queues + layout.cq_off.cqes))->res;

    return result < 0 ? -result : 0;
}
