#include "kernel/attach.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>

#include "base/clock.h"
#include "kernel/pins.h"
#include "kernel/release.h"
#include "layout.h"
#include "sys/cgroup.h"

#define PATIENCE_MS 10000
#define RETRY_US 5000

struct pinned {
    const struct hook *hook;
    int program;
};

/* The kernel runs the copy that was attached last first, and copy 0 must lead. */
char *attach_pin_name(const struct hook *hook, const char *program, unsigned copy)
{
    unsigned rank = same_string(hook->section, "syscall") ? 0 : LG_COPIES_MAX - copy;

    return xasprintf("%u-%zu-%s_%u", rank, hook_number(hook), program, copy);
}

static int new_link(const struct pinned *pinned)
{
    const char *section = pinned->hook->section;
    enum bpf_attach_type type = UNIX_CONNECT;

    if (starts_with(section, "iter/"))
        return bpf_link_create(pinned->program, 0, BPF_TRACE_ITER, NULL);
    if (!starts_with(section, "cgroup/"))
        return bpf_raw_tracepoint_open(NULL, pinned->program);

    AUTO_CLOSE int root = cgroup_open("/", &(struct error){0});

    if (!same_string(section, UNIX_CONNECT_SECTION) &&
        libbpf_attach_type_by_name(section, &type) < 0)
        return -1;
    return bpf_link_create(pinned->program, root, type, NULL);
}

/* Its last link may still be on the way out. */
static int link_when_free(const struct pinned *pinned)
{
    for (int64_t deadline = clock_ms() + PATIENCE_MS;; usleep(RETRY_US)) {
        int link = new_link(pinned);

        if (link >= 0 || (errno != EBUSY && errno != EEXIST) || clock_ms() >= deadline)
            return link;
    }
}

/* Only the pin holds the link. Closing a link's last descriptor waits for the kernel to detach. */
static int attach(const char *path, const struct pinned *pinned, struct survivors *survivors,
                  struct error *error)
{
    AUTO_CLOSE int link = survivors_take(survivors, pinned->program);

    if (link < 0)
        link = link_when_free(pinned);
    if (link < 0 || bpf_obj_pin(link, path) < 0)
        return error_errno(error, "this kernel refuses to attach to %s", pinned->hook->section);
    return 0;
}

static int attach_pin(const struct attach_order *order, const char *pin,
                      struct survivors *survivors, struct error *error)
{
    LIBBPF_OPTS(bpf_test_run_opts, run);
    char *rest;
    const struct hook *hook =
        hook_at(strtoul(pin + strcspn(pin, "-") + !!strchr(pin, '-'), &rest, 10));

    if (!hook || *rest++ != '-')
        return error_set(error, EINVAL, "the pin %s is not one of ours", pin);

    AUTO_FREE char *path = pins_path(order->build, "links", rest);
    bool prepares = same_string(hook->section, "syscall");

    if (prepares ? !order->is_first : !hook_is_for(hook, order->rules) || access(path, F_OK) == 0)
        return 0;

    AUTO_CLOSE int program = pins_open(order->build, "programs", pin);

    if (program < 0 || (prepares && bpf_prog_test_run_opts(program, &run) < 0))
        return error_errno(error, "this kernel refuses to run %s", rest);
    return prepares ? 0 : attach(path, &(struct pinned){hook, program}, survivors, error);
}

int attach_programs(const struct attach_order *order, struct error *error)
{
    AUTO_STRLIST struct strlist pins = {0};
    CLEANUP(survivors_release) struct survivors survivors = {0};
    int r = pins_list(order->build, "programs", &pins, error);

    /* Copies that survived would stand in the wrong order among new ones. */
    if (!order->has_copies)
        survivors_gather(&survivors);
    strlist_for_each(pin, &pins)
        r = r < 0 ? r : attach_pin(order, pin, &survivors, error);
    return r;
}
