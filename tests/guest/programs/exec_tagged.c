/* exec_tagged FILE [ARG]...: on arm64, executes FILE with a tag in the top byte of each pointer. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *tagged(void *pointer)
{
    return (void *)((uintptr_t)pointer | 0xf5ULL << 56); /* NOLINT(performance-no-int-to-ptr) */
}

int main(int argc, char **argv)
{
    if (argc < 2 || prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0) < 0)
        return 1;
    for (int i = 1; i < argc; i++)
        argv[i] = tagged(argv[i]);
    execv(argv[1], tagged(argv + 1));
    puts(errno == EPERM ? "refused" : strerror(errno));
    return 0;
}
