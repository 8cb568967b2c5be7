#include "kernel/release.h"

#include <bpf/bpf.h>
#include <linux/io_uring.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/text.h"

int release_hold(int *links, size_t count)
{
    int ring = count ? (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0}) : -1;

    if (ring >= 0)
        syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, links, count);
    for (size_t i = 0; i < count; i++)
        cleanup_close(&links[i]);
    return ring;
}

static bool is_ours(int link, struct bpf_link_info *info)
{
    struct bpf_prog_info program_info = {0};

    if (bpf_obj_get_info_by_fd(link, info, &(__u32){sizeof(*info)}) < 0)
        return false;

    AUTO_CLOSE int program = bpf_prog_get_fd_by_id(info->prog_id);

    return bpf_obj_get_info_by_fd(program, &program_info, &(__u32){sizeof(program_info)}) == 0 &&
           starts_with(program_info.name, "lg_");
}

/* The id of the function that a link of ours hooks; else 0. */
static __u32 function_hooked_by(int link)
{
    struct bpf_link_info info = {0};

    return is_ours(link, &info) && info.type == BPF_LINK_TYPE_TRACING ? info.tracing.target_btf_id
                                                                      : 0;
}

int release_hold_leftovers(void)
{
    AUTO_FREE __u32 *functions = NULL;
    AUTO_FREE int *links = NULL;
    size_t count = 0, function_count = 0;

    for (__u32 id = 0; bpf_link_get_next_id(id, &id) == 0;) {
        AUTO_CLOSE int link = bpf_link_get_fd_by_id(id);
        __u32 function = function_hooked_by(link);

        for (size_t i = 0; function && i < function_count; i++)
            function = functions[i] == function ? 0 : function;
        if (function) {
            *ARRAY_PUSH(functions, function_count) = function;
            *ARRAY_PUSH(links, count) = take_fd(&link);
        }
    }
    return release_hold(links, count);
}

void survivors_gather(struct survivors *survivors)
{
    for (__u32 id = 0; bpf_link_get_next_id(id, &id) == 0;) {
        AUTO_CLOSE int link = bpf_link_get_fd_by_id(id);
        struct bpf_link_info info = {0};
        size_t count = survivors->count;

        if (is_ours(link, &info)) {
            *ARRAY_PUSH(survivors->programs, count) = info.prog_id;
            *ARRAY_PUSH(survivors->links, survivors->count) = take_fd(&link);
        }
    }
}

int survivors_take(struct survivors *survivors, int program)
{
    struct bpf_prog_info info = {0};

    if (!survivors->count || bpf_obj_get_info_by_fd(program, &info, &(__u32){sizeof(info)}) < 0)
        return -1;
    for (size_t i = 0; i < survivors->count; i++)
        if (survivors->programs[i] == info.id) {
            int link = survivors->links[i];

            survivors->count--;
            survivors->links[i] = survivors->links[survivors->count];
            survivors->programs[i] = survivors->programs[survivors->count];
            return link;
        }
    return -1;
}

void survivors_release(struct survivors *survivors)
{
    AUTO_CLOSE int holder __attribute__((unused)) =
        release_hold(survivors->links, survivors->count);

    free(survivors->links);
    free(survivors->programs);
}
