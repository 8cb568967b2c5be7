#include "kernel/engine.h"

#include <bpf/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "kernel/host.h"
#include "kernel/load.h"
#include "kernel/pins.h"
#include "kernel/proof.h"
#include "kernel/vocabulary.h"

/* Made last, once the programs are proven. Pins without it are a crashed loader's. */
#define RECORDS PINS_OURS "/guards"

static const char *const map_names[ENGINE_MAPS] = {
    "shared", "guards", "protected_pids", "marks", "pages", "ring",
};

static void *map_memory(int map, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static void close_maps(struct engine *engine)
{
    if (!engine->loaded)
        return;
    if (engine->shared)
        munmap(engine->shared, sizeof(*engine->shared));
    if (engine->guards)
        munmap(engine->guards, LG_GUARDS_MAX * sizeof(*engine->guards));
    for (int i = 0; i < ENGINE_MAPS; i++)
        cleanup_close(&engine->maps[i]);
    *engine = (struct engine){.lock = engine->lock};
}

static int open_maps(struct engine *engine, struct error *error)
{
    int r = 0;

    for (int i = 0; i < ENGINE_MAPS; i++) {
        engine->maps[i] = pins_open(LG_LAYOUT, "maps", map_names[i]);
        if (engine->maps[i] < 0)
            r = error_errno(error, "cannot open %s/maps/%s", PINS_OURS, map_names[i]);
    }
    engine->loaded = true;
    if (r == 0) {
        engine->shared = map_memory(engine->maps[ENGINE_SHARED], sizeof(*engine->shared));
        engine->guards =
            map_memory(engine->maps[ENGINE_GUARDS], LG_GUARDS_MAX * sizeof(*engine->guards));
        if (!engine->shared || !engine->guards)
            r = error_errno(error, "cannot map the table of guards");
    }
    if (r < 0)
        close_maps(engine);
    return r;
}

int engine_open(struct engine *engine, bool create, struct error *error)
{
    if (geteuid() != 0)
        return error_set(error, EPERM, "this needs root.\n  Run it again with sudo.");

    int lock = pins_lock(create, error);

    if (lock < 0)
        return lock == -ENOENT && !create ? 0 : lock;
    engine->lock = lock;
    if (access(RECORDS, F_OK) == 0)
        return open_maps(engine, error);
    pins_remove(LG_LAYOUT);
    return 0;
}

static void unload(struct engine *engine)
{
    close_maps(engine);
    pins_remove(LG_LAYOUT);
}

static int load_and_prove(struct engine *engine, bool lsm, struct error *error)
{
    unsigned copies = !lsm && host_preempts() ? LG_COPIES_MAX : 1;
    int r = load_programs(lsm, copies, error);

    if (r == 0)
        r = open_maps(engine, error);
    if (r == 0) {
        engine->shared->uses_lsm = lsm;
        engine->shared->copies = copies;
        r = vocabulary_install(engine, error);
    }
    if (r == 0)
        r = proof_run(engine, error);
    if (r == 0 && mkdir(RECORDS, 0700) < 0)
        r = error_errno(error, "cannot create %s", RECORDS);
    if (r < 0)
        unload(engine);
    return r;
}

int engine_start(struct engine *engine, struct error *error)
{
    int r = 0;

    if (engine->loaded)
        r = proof_run(engine, error);
    else if (!host_may_have_bpf_lsm() || load_and_prove(engine, true, error) < 0)
        r = load_and_prove(engine, false, error);
    if (r < 0)
        error_set(error, r, "cannot enforce: %s\n  %s", error->text, HOST_ADVICE);
    return r;
}

void engine_close(struct engine *engine)
{
    if (engine->loaded && !engine_next_guard(engine, NULL))
        unload(engine);
    close_maps(engine);
    pins_unlock(&engine->lock);
}

struct lg_guard *engine_next_guard(const struct engine *engine, struct lg_guard *after)
{
    if (!engine->loaded)
        return NULL;
    for (struct lg_guard *guard = after ? after + 1 : engine->guards;
         guard < engine->guards + LG_GUARDS_MAX; guard++)
        if (guard->ledger.phase != LG_FREE)
            return guard;
    return NULL;
}

const char *engine_backend(const struct engine *engine)
{
    bool lsm = engine->loaded ? engine->shared->uses_lsm : host_may_have_bpf_lsm();

    return lsm ? "lsm" : "fmod_ret";
}

bool engine_best_effort(const struct engine *engine)
{
    return !same_string(engine_backend(engine), "lsm") && host_preempts();
}

static __u64 misses_of(const char *name)
{
    AUTO_CLOSE int link = pins_open(LG_LAYOUT, "links", name);
    struct bpf_link_info link_info = {0};
    struct bpf_prog_info info = {0};

    if (link < 0 || bpf_obj_get_info_by_fd(link, &link_info, &(__u32){sizeof(link_info)}) < 0)
        return 0;

    AUTO_CLOSE int program = bpf_prog_get_fd_by_id(link_info.prog_id);

    if (program >= 0)
        bpf_obj_get_info_by_fd(program, &info, &(__u32){sizeof(info)});
    return info.recursion_misses;
}

__u64 engine_recursion_misses(void)
{
    AUTO_STRLIST struct strlist links = {0};
    __u64 misses = 0;

    file_list(PINS_OURS "/links", &links);
    strlist_for_each(name, &links)
        misses += misses_of(name);
    return misses;
}
