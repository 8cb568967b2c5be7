#include "kernel/enforcer.h"

#include <bpf/bpf.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "kernel/host.h"
#include "kernel/idle.h"
#include "kernel/load.h"
#include "kernel/pins.h"
#include "kernel/preemption.h"

#define AWAIT_MS 3000
#define GUARDS_BYTES (LG_GUARDS_MAX * sizeof(struct lg_guard))

static const char *const map_names[ENFORCER_MAPS] = {
    "shared", "guards", "protected_pids", "marks", "pages", "ring",
};

static void *map_array(int map, size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static void close_maps(struct enforcer *enforcer)
{
    if (enforcer->shared)
        munmap(TAKE(enforcer->shared), sizeof(struct lg_shared));
    if (enforcer->guards)
        munmap(TAKE(enforcer->guards), GUARDS_BYTES);
    for (int i = 0; enforcer->loaded && i < ENFORCER_MAPS; i++)
        cleanup_close(&enforcer->maps[i]);
    enforcer->loaded = false;
}

int enforcer_open_maps(struct enforcer *enforcer, struct error *error)
{
    int r = 0;

    for (int i = 0; i < ENFORCER_MAPS; i++) {
        enforcer->maps[i] = pins_open(enforcer->build, "maps", map_names[i]);
        if (enforcer->maps[i] < 0)
            r = error_set(error, errno,
                          "cannot open %s/%s/maps/%s: %m.\n  If someone has removed it, remove "
                          "that build's whole directory, which ends its guards.",
                          PINS_ROOT, enforcer->build, map_names[i]);
    }
    enforcer->loaded = true;
    if (r == 0) {
        enforcer->shared = map_array(enforcer->maps[ENFORCER_SHARED], sizeof(struct lg_shared));
        enforcer->guards = map_array(enforcer->maps[ENFORCER_GUARDS], GUARDS_BYTES);
        if (!enforcer->shared || !enforcer->guards)
            r = error_errno(error, "cannot map the table of guards");
    }
    if (r < 0)
        close_maps(enforcer);
    return r;
}

/* The directory of records is made once the programs are proven, and a build without is debris. */
static int open_build(struct enforcer *enforcer, const char *build, struct error *error)
{
    AUTO_FREE char *records = pins_path(build, "guards", "");
    bool is_ours = same_string(build, enforcer->build);

    if (!is_ours)
        rmdir(records);
    if (access(records, F_OK) < 0 && errno == ENOENT)
        pins_remove(build);
    else if (is_ours)
        return enforcer_open_maps(enforcer, error);
    return 0;
}

int enforcer_open(struct enforcer *enforcer, bool create, struct error *error)
{
    AUTO_STRLIST struct strlist builds = {0};

    snprintf(enforcer->build, sizeof(enforcer->build), LG_LAYOUT "-%016llx", load_identity());
    if (geteuid() != 0)
        return error_set(error, EPERM, "this needs root.\n  Run it again with sudo.");

    int r = pins_lock(create, error);

    if (r < 0)
        return r == -ENOENT && !create ? 0 : r;
    enforcer->lock = r;
    r = pins_list("", "", &builds, error);
    strlist_for_each(build, &builds)
        if (r == 0)
            r = open_build(enforcer, build, error);
    return r;
}

void enforcer_unload(struct enforcer *enforcer)
{
    close_maps(enforcer);
    pins_remove(enforcer->build);
}

struct lg_guard *enforcer_slot(const struct enforcer *enforcer, __u32 id)
{
    return &enforcer->guards[lg_slot_of(id)];
}

bool enforcer_next_guard(const struct enforcer *enforcer, struct guard *guard)
{
    for (size_t at = guard->slot ? guard->slot - enforcer->guards + 1 : 0;
         enforcer->loaded && at < LG_GUARDS_MAX; at++)
        if (enforcer->guards[at].ledger.phase != LG_FREE) {
            *guard = (struct guard){enforcer, &enforcer->guards[at]};
            return true;
        }
    return false;
}

void enforcer_close(struct enforcer *enforcer)
{
    /* A table of tasks that has overflowed is never exact again. */
    if (enforcer->loaded && !enforcer_next_guard(enforcer, &(struct guard){0}))
        (enforcer->shared->tasks_overflowed ? pins_remove : idle_enter)(enforcer->build);
    close_maps(enforcer);
    pins_unlock(&enforcer->lock);
    for (int64_t deadline = clock_ms() + AWAIT_MS; enforcer->awaited_count;) {
        AUTO_CLOSE int done = enforcer->awaited[--enforcer->awaited_count];

        poll(&(struct pollfd){done, POLLIN, 0}, 1, (int)MAX(deadline - clock_ms(), 0));
    }
    free(TAKE(enforcer->awaited));
}

struct backend enforcer_backend(const struct enforcer *enforcer)
{
    bool is_lsm = enforcer->loaded ? enforcer->shared->uses_lsm : host_may_have_bpf_lsm();

    return (struct backend){.is_lsm = is_lsm, .best_effort = !is_lsm && kernel_preempts()};
}

const char *backend_name(struct backend backend)
{
    return backend.is_lsm ? "lsm" : "fmod_ret";
}

static int add_misses(const char *build, const char *name, __u64 *misses, struct error *error)
{
    AUTO_CLOSE int link = pins_open(build, "links", name);
    AUTO_CLOSE int program = -1;
    struct bpf_link_info link_info = {0};
    struct bpf_prog_info info = {0};

    if (link >= 0 && bpf_obj_get_info_by_fd(link, &link_info, &(__u32){sizeof(link_info)}) == 0)
        program = bpf_prog_get_fd_by_id(link_info.prog_id);
    if (program < 0 || bpf_obj_get_info_by_fd(program, &info, &(__u32){sizeof(info)}) < 0)
        return error_errno(error, "cannot ask the kernel about %s", name);
    *misses += info.recursion_misses;
    return 0;
}

int enforcer_count_misses(const struct enforcer *enforcer, struct backend *backend,
                          struct error *error)
{
    AUTO_STRLIST struct strlist links = {0};
    int r = pins_list(enforcer->build, "links", &links, error);

    strlist_for_each(name, &links)
        r = r < 0 ? r : add_misses(enforcer->build, name, &backend->recursion_misses, error);
    return r;
}
