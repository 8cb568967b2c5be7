#include "kernel/marks.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"

#define BATCH 1024
#define ALLOCATION_ATTEMPTS 100

__u64 hash_text(const char *text, size_t length)
{
    __u64 hash = LG_TEXT_SEED;

    for (size_t i = 0; i < length; i++)
        hash = lg_text_step(hash, text[i]);
    return hash;
}

__u64 hash_name(const char *name, size_t length)
{
    __u64 hash = LG_TEXT_SEED;

    for (size_t at = 0; at <= length; at += sizeof(__u64)) {
        __u64 word = 0;

        memcpy(&word, name + at, length - at < sizeof(word) ? length - at : sizeof(word));
        hash = lg_name_step(hash, word);
    }
    return hash;
}

static int store(const struct engine *engine, enum engine_map map, const void *key,
                 const void *value, struct error *error)
{
    static const struct {
        const char *what;
        int limit;
    } capacities[ENGINE_MAPS] = {
        [ENGINE_PROTECTED_PIDS] = {"protected PIDs", LG_PROTECTED_PIDS_MAX},
        [ENGINE_MARKS] = {"protected names", LG_MARKS_MAX},
        [ENGINE_PAGES] = {"pages of compiled rules", LG_PAGES_MAX},
    };
    int r = bpf_map_update_elem(engine->maps[map], key, value, BPF_ANY);

    /* The kernel refills the cache that these entries come from in the background. */
    for (int attempt = 0; r == -ENOMEM && attempt < ALLOCATION_ATTEMPTS; attempt++) {
        usleep(1000);
        r = bpf_map_update_elem(engine->maps[map], key, value, BPF_ANY);
    }
    if (r == -E2BIG)
        return error_set(error, r, "all guards together can hold at most %d %s",
                         capacities[map].limit, capacities[map].what);
    return r < 0 ? error_errno(error, "cannot store the %s", capacities[map].what) : 0;
}

struct listing {
    void *keys;
    void *values;
    size_t count;
};

static void listing_free(struct listing *listing)
{
    free(listing->keys);
    free(listing->values);
}

static struct listing list_map(int map, size_t key_size, size_t value_size)
{
    struct listing all = {0};
    __u32 position = 0;

    for (int r = 0; r == 0;) {
        __u32 count = BATCH;

        all.keys = xreallocarray(all.keys, all.count + BATCH, key_size);
        all.values = xreallocarray(all.values, all.count + BATCH, value_size);
        r = bpf_map_lookup_batch(map, all.count ? &position : NULL, &position,
                                 (char *)all.keys + all.count * key_size,
                                 (char *)all.values + all.count * value_size, &count, NULL);
        if (r == 0 || r == -ENOENT)
            all.count += count;
    }
    return all;
}

int marks_set(const struct engine *engine, struct mark mark, struct error *error)
{
    return store(engine, ENGINE_MARKS, &mark.key, &mark.value, error);
}

void marks_delete(const struct engine *engine, struct lg_mark_key key)
{
    bpf_map_delete_elem(engine->maps[ENGINE_MARKS], &key);
}

static void filter_add(__u8 *filter, __u64 anchor)
{
    __u8 *slot = &filter[(anchor >> LG_ANCHOR_SLOT_SHIFT) % LG_FILTER_SLOTS];

    if (anchor & (LG_ANCHOR_PATH | LG_ANCHOR_GIT_DATA))
        *slot |= LG_FILTER_CLOSED;
    if (anchor & LG_ANCHOR_WORK_TREE)
        *slot |= LG_FILTER_TREE;
    if (anchor & (LG_ANCHOR_ABOVE_PATH | LG_ANCHOR_ABOVE_CHECKOUT))
        *slot |= LG_FILTER_ABOVE;
}

static bool is_among(const struct lg_mark_key *key, const struct mark *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (marks[i].key.hash == key->hash)
            return true;
    return false;
}

/* Deletes the guard's marks, or only its anchors but for `kept`, and rebuilds the name filter. */
static void prune(const struct engine *engine, __u32 guard, bool only_anchors,
                  const struct mark *kept, size_t count)
{
    CLEANUP(listing_free)
    struct listing all =
        list_map(engine->maps[ENGINE_MARKS], sizeof(struct lg_mark_key), sizeof(__u64));
    const struct lg_mark_key *keys = all.keys;
    const __u64 *values = all.values;
    __u8 filter[LG_FILTER_SLOTS] = {0};

    for (size_t i = 0; i < all.count; i++) {
        bool is_anchor = keys[i].kind == LG_MARK_ANCHOR;

        if (keys[i].guard == guard && (is_anchor || !only_anchors) &&
            !is_among(&keys[i], kept, count))
            marks_delete(engine, keys[i]);
        else if (is_anchor)
            filter_add(filter, values[i]);
    }
    memcpy(engine->shared->filter, filter, sizeof(filter));
}

int marks_set_anchors(const struct engine *engine, __u32 guard, const struct mark *anchors,
                      size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        int r = marks_set(engine, anchors[i], error);

        if (r < 0)
            return r;
        filter_add(engine->shared->filter, anchors[i].value);
    }
    if (engine->guards[lg_slot_of(guard)].ledger.phase == LG_LIVE)
        prune(engine, guard, true, anchors, count);
    return 0;
}

int marks_protect_pid(const struct engine *engine, struct lg_pid_key key, struct error *error)
{
    struct lg_guard *guard = &engine->guards[lg_slot_of(key.guard)];

    if (key.start_time > guard->newest_protected)
        guard->newest_protected = key.start_time;
    return store(engine, ENGINE_PROTECTED_PIDS, &key, &(__u32){1}, error);
}

bool marks_unprotect_pid(const struct engine *engine, struct lg_pid_key key)
{
    return bpf_map_delete_elem(engine->maps[ENGINE_PROTECTED_PIDS], &key) == 0;
}

bool marks_pid_protected(const struct engine *engine, struct lg_pid_key key)
{
    return bpf_map_lookup_elem(engine->maps[ENGINE_PROTECTED_PIDS], &key, &(__u32){0}) == 0;
}

struct lg_pid_key *marks_protected_pids(const struct engine *engine, size_t *count)
{
    CLEANUP(listing_free)
    struct listing all =
        list_map(engine->maps[ENGINE_PROTECTED_PIDS], sizeof(struct lg_pid_key), sizeof(__u32));

    *count = all.count;
    return TAKE(all.keys);
}

int marks_set_table(const struct engine *engine, struct lg_guard *guard, enum lg_table table,
                    const void *words, size_t count, struct error *error)
{
    int r = 0;

    guard->ledger.pages[table] = (count + LG_PAGE_WORDS - 1) / LG_PAGE_WORDS;
    for (size_t at = 0; r == 0 && at < count; at += LG_PAGE_WORDS) {
        struct lg_page_key key = {guard->ledger.id, table, at / LG_PAGE_WORDS};
        struct lg_page page = {0};
        size_t used = count - at < LG_PAGE_WORDS ? count - at : LG_PAGE_WORDS;

        memcpy(page.words, (const __u32 *)words + at, used * sizeof(__u32));
        r = store(engine, ENGINE_PAGES, &key, &page, error);
    }
    return r;
}

void marks_clear(const struct engine *engine, const struct lg_guard *guard)
{
    __u32 id = guard->ledger.id;
    size_t count;
    AUTO_FREE struct lg_pid_key *pids = marks_protected_pids(engine, &count);

    for (size_t i = 0; i < count; i++)
        if (pids[i].guard == id)
            marks_unprotect_pid(engine, pids[i]);
    for (int table = 0; table < LG_TABLES; table++)
        for (__u32 page = 0; page < guard->ledger.pages[table]; page++)
            bpf_map_delete_elem(engine->maps[ENGINE_PAGES], &(struct lg_page_key){id, table, page});
    prune(engine, id, false, NULL, 0);
}
