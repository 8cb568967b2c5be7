#include "kernel/engine.h"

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
#include "kernel/load.h"
#include "kernel/pins.h"
#include "kernel/preemption.h"
#include "kernel/proof.h"
#include "kernel/vocabulary.h"
#include "sys/cgroup.h"

#define AWAIT_MS 3000
#define LSM_LIST "/sys/kernel/security/lsm"

static const char *const map_names[ENGINE_MAPS] = {
    "shared", "guards", "protected_pids", "marks", "pages", "ring",
};

static void *map_array(int map, size_t count, size_t *item_bytes)
{
    struct bpf_map_info info = {0};

    if (bpf_obj_get_info_by_fd(map, &info, &(__u32){sizeof(info)}) < 0)
        return NULL;
    *item_bytes = info.value_size;

    void *memory = mmap(NULL, count * *item_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static void close_maps(struct engine *engine)
{
    if (engine->shared)
        munmap(TAKE(engine->shared), engine->shared_bytes);
    if (engine->guards)
        munmap(TAKE(engine->guards), LG_GUARDS_MAX * engine->guard_bytes);
    for (int i = 0; engine->loaded && i < ENGINE_MAPS; i++)
        cleanup_close(&engine->maps[i]);
    engine->loaded = false;
}

static int open_maps(struct engine *engine, struct error *error)
{
    int r = 0;

    for (int i = 0; i < ENGINE_MAPS; i++) {
        engine->maps[i] = pins_open(engine->build, "maps", map_names[i]);
        if (engine->maps[i] < 0)
            r = error_set(error, errno,
                          "cannot open %s/%s/maps/%s: %m.\n  If someone has removed it, remove "
                          "that build's whole directory, which ends its guards.",
                          PINS_ROOT, engine->build, map_names[i]);
    }
    engine->loaded = true;
    if (r == 0) {
        engine->shared = map_array(engine->maps[ENGINE_SHARED], 1, &engine->shared_bytes);
        engine->guards =
            map_array(engine->maps[ENGINE_GUARDS], LG_GUARDS_MAX, &engine->guard_bytes);
        if (!engine->shared || !engine->guards)
            r = error_errno(error, "cannot map the table of guards");
    }
    if (r < 0)
        close_maps(engine);
    return r;
}

static int open_build(struct engines *engines, const char *build, struct error *error)
{
    AUTO_FREE char *records = pins_path(build, "guards", "");
    struct engine *engine = engines->items;

    /* That directory is made once the programs are proven, so these are a crashed loader's. */
    if (access(records, F_OK) < 0 && errno == ENOENT) {
        pins_remove(build);
        return 0;
    }
    if (!same_string(build, engine->build)) {
        engine = ARRAY_PUSH(engines->items, engines->count);
        snprintf(engine->build, sizeof(engine->build), "%s", build);
    }
    return open_maps(engine, error);
}

int engines_open(struct engines *engines, bool create, struct error *error)
{
    AUTO_STRLIST struct strlist builds = {0};
    struct engine *ours = ARRAY_PUSH(engines->items, engines->count);

    snprintf(ours->build, sizeof(ours->build), LG_LAYOUT "-%016llx", load_identity());
    if (geteuid() != 0)
        return error_set(error, EPERM, "this needs root.\n  Run it again with sudo.");

    int r = pins_lock(create, error);

    if (r < 0)
        return r == -ENOENT && !create ? 0 : r;
    engines->lock = r;
    r = pins_list("", "", &builds, error);
    strlist_for_each(build, &builds)
        if (r == 0 && pins_of_our_layout(build))
            r = open_build(engines, build, error);
    return r;
}

static void unload(struct engine *engine)
{
    close_maps(engine);
    pins_remove(engine->build);
}

static int load_and_prove(struct engine *engine, bool lsm, __u32 rules, struct error *error)
{
    AUTO_FREE char *records = pins_path(engine->build, "guards", "");
    struct load_order order = {engine->build, lsm, !lsm && kernel_preempts() ? LG_COPIES_MAX : 1,
                               rules};
    int r = pins_create(engine->build, error);

    if (r == 0)
        r = load_programs(&order, error);
    if (r == 0)
        r = open_maps(engine, error);
    if (r == 0) {
        engine->shared->uses_lsm = lsm;
        engine->shared->copies = order.copies;
        engine->shared->hooked_rules = rules;
        r = vocabulary_install(engine, error);
    }
    if (r == 0)
        r = proof_run(engine, error);
    if (r == 0 && mkdir(records, 0700) < 0)
        r = error_errno(error, "cannot create %s", records);
    if (r < 0)
        unload(engine);
    return r;
}

/* If this is cut short, the next guard that needs those hooks adds the rest. */
static int complete_and_prove(struct engine *engine, __u32 rules, struct error *error)
{
    struct lg_shared *shared = engine->shared;
    struct load_order order = {engine->build, shared->uses_lsm, shared->copies, rules};
    int r = rules & ~shared->hooked_rules ? load_programs(&order, error) : 0;

    if (r < 0)
        return r;
    shared->hooked_rules |= rules;
    return proof_run(engine, error);
}

/*
 * Only a kernel that does not run the BPF LSM gets the weaker back end. Where no list tells, it
 * shows by having no such hooks, or by attaching programs that then refuse nothing.
 */
static int load_first(struct engine *engine, __u32 rules, struct error *error)
{
    if (host_may_have_bpf_lsm()) {
        int r = load_and_prove(engine, true, rules, error);

        if ((r != -ENOPKG && r != -PROOF_FAILED) || access(LSM_LIST, R_OK) == 0)
            return r;
    }
    return load_and_prove(engine, false, rules, error);
}

static const char *advice_for(int result)
{
    if (result == -ENOMEM)
        return "The first guard needs about 64 MiB to start.";
    if (result == -ENOEXEC)
        return "This release does not fit this kernel. Upgrade liveguard-bpf, or boot an older "
               "kernel.";
    /* As the verifier words a rejection. */
    if (result == -EACCES || result == -EINVAL || result == -E2BIG)
        return "`sudo LIVEGUARD_DEBUG=1 liveguard-bpf doctor` prints the verifier's reasons.";
    return host_advice(result);
}

int engine_start(struct engine *engine, __u32 rules, struct error *error)
{
    rules = hooks_on_demand(rules);

    int r = engine->loaded ? complete_and_prove(engine, rules, error)
                           : load_first(engine, rules, error);

    if (r == 0)
        return 0;
    error_set(error, r, "cannot enforce: %s\n  %s", error->text, advice_for(r));
    return cgroup_blame_memory(error, r);
}

struct lg_guard *engine_slot(const struct engine *engine, __u32 id)
{
    return (struct lg_guard *)(void *)(engine->guards + lg_slot_of(id) * engine->guard_bytes);
}

static const struct lg_guard *first_in_use(const struct engine *engine, __u32 from)
{
    for (__u32 index = from; engine->loaded && index < LG_GUARDS_MAX; index++)
        if (engine_slot(engine, index)->ledger.phase != LG_FREE)
            return engine_slot(engine, index);
    return NULL;
}

bool engines_next_guard(const struct engines *engines, struct guard *guard)
{
    __u32 from = guard->slot ? lg_slot_of(guard->slot->ledger.id) + 1 : 0;

    if (!guard->engine)
        guard->engine = engines->items;
    for (; guard->engine < engines->items + engines->count; guard->engine++, from = 0)
        if ((guard->slot = first_in_use(guard->engine, from)))
            return true;
    return false;
}

void engines_close(struct engines *engines)
{
    for (size_t i = 0; i < engines->count; i++) {
        if (engines->items[i].loaded && !first_in_use(&engines->items[i], 0))
            unload(&engines->items[i]);
        close_maps(&engines->items[i]);
    }
    free(TAKE(engines->items));
    engines->count = 0;
    pins_unlock(&engines->lock);
    for (int64_t deadline = clock_ms() + AWAIT_MS; engines->awaited_count;) {
        AUTO_CLOSE int done = engines->awaited[--engines->awaited_count];

        poll(&(struct pollfd){done, POLLIN, 0}, 1, (int)MAX(deadline - clock_ms(), 0));
    }
    free(TAKE(engines->awaited));
}

struct backend engines_backend(const struct engines *engines)
{
    size_t i = 0;

    while (i < engines->count && !engines->items[i].loaded)
        i++;

    bool is_lsm = i < engines->count ? engines->items[i].shared->uses_lsm : host_may_have_bpf_lsm();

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

int engines_count_misses(const struct engines *engines, struct backend *backend,
                         struct error *error)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < engines->count; i++) {
        AUTO_STRLIST struct strlist links = {0};

        r = pins_list(engines->items[i].build, "links", &links, error);
        strlist_for_each(name, &links)
            r = r < 0
                    ? r
                    : add_misses(engines->items[i].build, name, &backend->recursion_misses, error);
    }
    return r;
}
