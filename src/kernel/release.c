#include "kernel/release.h"

#include <linux/io_uring.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/pins.h"

int release_hold_links(const char *build)
{
    AUTO_FREE char *directory = pins_path(build, "links", "");
    AUTO_STRLIST struct strlist names = {0};

    if (file_list(directory, &names) < 0 || !names.count)
        return -1;

    AUTO_FREE int *links = xcalloc(names.count, sizeof(*links));
    int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});

    for (size_t i = 0; i < names.count; i++) {
        int link = pins_open(build, "links", names.items[i]);

        links[i] = link < 0 ? -1 : link;
    }
    if (ring >= 0)
        syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, links, names.count);
    for (size_t i = 0; i < names.count; i++)
        cleanup_close(&links[i]);
    return ring;
}
