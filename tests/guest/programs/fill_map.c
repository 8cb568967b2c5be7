/* fill_map PIN: fills a map with 8-byte keys, prints how many it took, and empties it at end of
 * input. */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long bpf(enum bpf_cmd command, union bpf_attr attributes)
{
    return syscall(SYS_bpf, command, &attributes, sizeof(attributes));
}

int main(int argc, char **argv)
{
    static const char value[4096];
    static union bpf_attr pin, item;
    static uint64_t key = 1;

    if (!getenv("IN_GUEST") || argc != 2)
        errx(2, "this runs only in a throwaway guest, with a pin");
    pin.pathname = (uintptr_t)argv[1];
    item.map_fd = bpf(BPF_OBJ_GET, pin);
    item.key = (uintptr_t)&key;
    item.value = (uintptr_t)value;
    while (bpf(BPF_MAP_UPDATE_ELEM, item) == 0)
        key++;
    printf("%llu\n", (unsigned long long)key - 1);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    item.value = 0;
    while (--key)
        bpf(BPF_MAP_DELETE_ELEM, item);
    return 0;
}
