#include "kernel/marks.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "policy/names.h"

#define BATCH 1024
#define ALLOCATION_ATTEMPTS 100

static const struct stock {
    enum enforcer_map map;
    const char *what;
    unsigned limit;
} stocks[LG_STOCKS] = {
    [LG_STOCK_PIDS] = {ENFORCER_PROTECTED_PIDS, "protected PIDs", LG_PROTECTED_PIDS_MAX},
    [LG_STOCK_MARKS] = {ENFORCER_MARKS, "protected names", LG_MARKS_MAX},
    [LG_STOCK_PAGES] = {ENFORCER_PAGES, "pages of compiled rules", LG_PAGES_MAX},
};

/* Counts a new entry against the share of the guard's member, if it has one. */
static bool takes_share(const struct enforcer *enforcer, enum lg_stock stock, const void *key)
{
    __u32 id = *(const __u32 *)key, held = 0;
    struct lg_guard *slot = enforcer_slot(enforcer, id);
    struct lg_page largest;

    if (!id || !slot->member ||
        bpf_map_lookup_elem(enforcer->maps[stocks[stock].map], key, &largest) == 0)
        return true;
    array_for_each(other, enforcer->guards, LG_GUARDS_MAX)
        if (other->member == slot->member && other->ledger.phase != LG_FREE)
            held += other->held[stock];
    if (held >= LG_MEMBER_SHARE(stocks[stock].limit))
        return false;
    __atomic_fetch_add(&slot->held[stock], 1, __ATOMIC_SEQ_CST);
    return true;
}

/* Each key starts with its guard's id. */
static int store(const struct enforcer *enforcer, enum lg_stock which, const void *key,
                 const void *value, struct error *error)
{
    const struct stock *stock = &stocks[which];

    if (!takes_share(enforcer, which, key))
        return error_set(error, EDQUOT, "one user's guards together can hold at most %u %s",
                         LG_MEMBER_SHARE(stock->limit), stock->what);

    int r = bpf_map_update_elem(enforcer->maps[stock->map], key, value, BPF_ANY);

    /* The kernel refills the cache that these entries come from in the background. */
    for (int attempt = 0; r == -ENOMEM && attempt < ALLOCATION_ATTEMPTS; attempt++) {
        usleep(1000);
        r = bpf_map_update_elem(enforcer->maps[stock->map], key, value, BPF_ANY);
    }
    if (r == -E2BIG)
        return error_set(error, r, "all guards together can hold at most %u %s", stock->limit,
                         stock->what);
    return r < 0 ? error_errno(error, "cannot store the %s", stock->what) : 0;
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

static int list_map(int map, size_t key_size, size_t value_size, struct listing *all,
                    struct error *error)
{
    __u32 position = 0;

    for (int r = 0; r == 0;) {
        __u32 count = BATCH;

        all->keys = xreallocarray(all->keys, all->count + BATCH, key_size);
        all->values = xreallocarray(all->values, all->count + BATCH, value_size);
        r = bpf_map_lookup_batch(map, all->count ? &position : NULL, &position,
                                 (char *)all->keys + all->count * key_size,
                                 (char *)all->values + all->count * value_size, &count, NULL);
        if (r < 0 && r != -ENOENT)
            return error_errno(error, "cannot list what the guards protect");
        all->count += count;
    }
    return 0;
}

static int list_marks(const struct enforcer *enforcer, struct listing *all, struct error *error)
{
    return list_map(enforcer->maps[ENFORCER_MARKS], sizeof(struct lg_mark_key), sizeof(__u64), all,
                    error);
}

void marks_free(struct marks *marks)
{
    free(marks->items);
}

int marks_set(const struct enforcer *enforcer, struct mark mark, struct error *error)
{
    return store(enforcer, LG_STOCK_MARKS, &mark.key, &mark.value, error);
}

static void marks_delete(const struct enforcer *enforcer, struct lg_mark_key key)
{
    bpf_map_delete_elem(enforcer->maps[ENFORCER_MARKS], &key);
}

int marks_list(struct guard guard, struct marks *marks, struct error *error)
{
    CLEANUP(listing_free) struct listing all = {0};
    int r = list_marks(guard.enforcer, &all, error);
    const struct lg_mark_key *keys = all.keys;

    for (size_t i = 0; i < all.count; i++)
        if (keys[i].guard == guard.slot->ledger.id)
            *ARRAY_PUSH(marks->items, marks->count) =
                (struct mark){keys[i], ((__u64 *)all.values)[i]};
    return r;
}

static void filter_add(__u8 *filter, struct mark mark)
{
    if (mark.key.kind == LG_MARK_ANCHOR)
        filter[(mark.value >> LG_ANCHOR_SLOT_SHIFT) % LG_FILTER_SLOTS] = true;
}

int marks_compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct lg_mark_key));
}

/* Also rebuilds the name filter, which all guards share. */
static int prune(struct guard guard, struct marks *kept, bool (*goes)(__u32 kind),
                 struct error *error)
{
    CLEANUP(listing_free) struct listing all = {0};
    __u8 filter[LG_FILTER_SLOTS] = {0};
    int r = list_marks(guard.enforcer, &all, error);

    if (r < 0)
        return r;
    if (kept->count)
        qsort(kept->items, kept->count, sizeof(struct mark), marks_compare_keys);
    for (size_t i = 0; i < all.count; i++) {
        struct mark mark = {((struct lg_mark_key *)all.keys)[i], ((__u64 *)all.values)[i]};

        if (mark.key.guard == guard.slot->ledger.id && (!goes || goes(mark.key.kind)) &&
            !(kept->count &&
              bsearch(&mark, kept->items, kept->count, sizeof(mark), marks_compare_keys)))
            marks_delete(guard.enforcer, mark.key);
        else
            filter_add(filter, mark);
    }
    memcpy(guard.enforcer->shared->filter, filter, sizeof(filter));
    return 0;
}

int marks_replace(struct guard guard, struct marks *wanted, bool (*goes)(__u32 kind),
                  struct error *error)
{
    struct lg_guard *slot = enforcer_slot(guard.enforcer, guard.slot->ledger.id);
    int r = 0;

    for (size_t i = 0; r == 0 && i < wanted->count; i++) {
        r = marks_set(guard.enforcer, wanted->items[i], error);
        filter_add(guard.enforcer->shared->filter, wanted->items[i]);
    }
    if (r == 0 && slot->ledger.phase != LG_FILLING)
        r = prune(guard, wanted, goes, error);
    /* The hooks remember where each directory lies. */
    __atomic_fetch_add(&slot->place_generation, 1, __ATOMIC_SEQ_CST);
    return r;
}

int marks_protect_pid(const struct enforcer *enforcer, struct lg_pid_key key, struct error *error)
{
    return store(enforcer, LG_STOCK_PIDS, &key, &(__u32){1}, error);
}

void marks_unprotect_pid(const struct enforcer *enforcer, struct lg_pid_key key)
{
    bpf_map_delete_elem(enforcer->maps[ENFORCER_PROTECTED_PIDS], &key);
}

bool marks_pid_protected(const struct enforcer *enforcer, struct lg_pid_key key)
{
    return bpf_map_lookup_elem(enforcer->maps[ENFORCER_PROTECTED_PIDS], &key, &(__u32){0}) == 0;
}

int marks_protected_pids(const struct enforcer *enforcer, struct lg_pid_key **keys, size_t *count,
                         struct error *error)
{
    CLEANUP(listing_free) struct listing all = {0};
    int r = list_map(enforcer->maps[ENFORCER_PROTECTED_PIDS], sizeof(**keys), sizeof(__u32), &all,
                     error);

    *count = all.count;
    *keys = TAKE(all.keys);
    return r;
}

int marks_set_table(const struct enforcer *enforcer, const struct lg_guard *guard, __u16 table,
                    const void *words, size_t count, struct error *error)
{
    int r = 0;

    for (size_t at = 0; r == 0 && at < count; at += LG_PAGE_WORDS) {
        struct lg_page_key key = {guard->ledger.id, table, at / LG_PAGE_WORDS};
        struct lg_page page = {0};
        size_t used = count - at < LG_PAGE_WORDS ? count - at : LG_PAGE_WORDS;

        memcpy(page.words, (const __u32 *)words + at, used * sizeof(__u32));
        r = store(enforcer, LG_STOCK_PAGES, &key, &page, error);
    }
    return r;
}

int marks_set_names(struct guard guard, const struct setting *setting, const struct values *values,
                    struct error *error)
{
    struct mark turn = {{guard.slot->ledger.id, LG_MARK_NAMES_TABLE, setting->table}, 0};
    struct policy_table names;

    bpf_map_lookup_elem(guard.enforcer->maps[ENFORCER_MARKS], &turn.key, &turn.value);
    if (!turn.value && !values_of(values, setting)->count)
        return 0;
    /* With no turn yet, the hooks read the first of the two. */
    turn.value = setting->table + (turn.value != setting->table + 1U);

    int r = names_compile(setting, values_of(values, setting), &names, error);

    if (r == 0)
        r = marks_set_table(guard.enforcer, guard.slot, turn.value, names.words, names.count,
                            error);
    free(names.words);
    return r < 0 ? r : marks_set(guard.enforcer, turn, error);
}

/* From the last page down, so that what a crash leaves still starts at the first. */
static void clear_table(int map, struct lg_page_key key)
{
    struct lg_page page;

    while (bpf_map_lookup_elem(map, &key, &page) == 0)
        key.page++;
    while (key.page-- > 0)
        bpf_map_delete_elem(map, &key);
}

int marks_clear(struct guard guard, struct error *error)
{
    __u32 id = guard.slot->ledger.id;
    AUTO_FREE struct lg_pid_key *pids = NULL;
    size_t count;
    int r = marks_protected_pids(guard.enforcer, &pids, &count, error);

    marks_delete(guard.enforcer, (struct lg_mark_key){0, LG_MARK_CGROUP, guard.slot->cgroup});
    for (size_t i = 0; i < count; i++)
        if (pids[i].guard == id)
            marks_unprotect_pid(guard.enforcer, pids[i]);
    for (int table = 0; table < LG_TABLES_MAX; table++)
        clear_table(guard.enforcer->maps[ENFORCER_PAGES], (struct lg_page_key){id, table, 0});
    return r < 0 ? r : prune(guard, &(struct marks){0}, NULL, error);
}
