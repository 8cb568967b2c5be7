/* The maps that several files use, and the plain look-ups. Others stand beside their code. */
#pragma once

#include "lib/base.h"

#define MAP(name, map_type, key_type, value_type, entries, flags)                                  \
    struct {                                                                                       \
        __uint(type, map_type);                                                                    \
        __type(key, key_type);                                                                     \
        __type(value, value_type);                                                                 \
        __uint(max_entries, entries);                                                              \
        __uint(map_flags, flags);                                                                  \
    } name SEC(".maps")

/*
 * What the hooks alone use is in plain arrays, since the verifier patches each look-up in a map.
 * Their lengths are powers of two. All copies of the object share them.
 */
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define SLOT(array, index) (&(array)[wrapped((index), LENGTH(array))])
#define HASHED_SLOT(array, key)                                                                    \
    (&(array)[(u64)(key)*LG_PLACE_FACTOR >> (64 - __builtin_ctz(LENGTH(array)))])

/* The compiler must not drop the mask for a bound that the verifier cannot see. */
INLINE u64 wrapped(u64 index, u64 length)
{
    barrier_var(index);
    return index & (length - 1);
}

/* The loader fills these. Of a guard and of `shared`, the hooks keep the counters. */
MAP(shared, BPF_MAP_TYPE_ARRAY, u32, struct lg_shared, 1, BPF_F_MMAPABLE);
MAP(guards, BPF_MAP_TYPE_ARRAY, u32, struct lg_guard, LG_GUARDS_MAX, BPF_F_MMAPABLE);
MAP(protected_pids, BPF_MAP_TYPE_HASH, struct lg_pid_key, u32, LG_PROTECTED_PIDS_MAX,
    BPF_F_NO_PREALLOC);
MAP(marks, BPF_MAP_TYPE_HASH, struct lg_mark_key, u64, LG_MARKS_MAX, BPF_F_NO_PREALLOC);
MAP(pages, BPF_MAP_TYPE_HASH, struct lg_page_key, struct lg_page, LG_PAGES_MAX, BPF_F_NO_PREALLOC);

/* Keyed by the task's address. Preallocated, because task storage can fail under preemption. */
MAP(tasks, BPF_MAP_TYPE_HASH, u64, struct lg_task, LG_TASKS_MAX, 0);

/* What a job made: servers, systemd scopes, companions of a file. origin.h has work trees. */
#define MADE_MAX 4096
MAP(made, BPF_MAP_TYPE_LRU_HASH, struct lg_mark_key, u32, MADE_MAX, 0);

enum made_kind {
    MADE_LISTENER,
    MADE_UNIT,
    MADE_OF_FILES = 0x100, /* the file rules number their kinds from here */
    MADE_OF_GIT = 0x200,
};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, LG_RING_BYTES);
} ring SEC(".maps");

INLINE struct lg_shared *shared_state(void)
{
    u32 only = 0;

    return bpf_map_lookup_elem(&shared, &only);
}

/* NULL once the guard has ended. */
INLINE struct lg_guard *guard_get(u32 id)
{
    u32 slot = lg_slot_of(id);
    struct lg_guard *guard = bpf_map_lookup_elem(&guards, &slot);

    return guard && id && guard->id == id ? guard : NULL;
}

INLINE bool rule_on(const struct lg_guard *guard, enum lg_rule rule)
{
    return guard->rules_on & 1U << rule;
}

GLOBAL int guard_has_rule(u32 id, u32 rule)
{
    struct lg_guard *guard = guard_get(id);

    return guard && rule_on(guard, rule);
}

GLOBAL int guard_audits(u32 id)
{
    struct lg_guard *guard = guard_get(id);

    return guard && guard->flags & LG_GUARD_AUDIT;
}

/* 0 if there is no such mark. */
INLINE u64 mark_lookup(u32 guard, u32 kind, u64 hash)
{
    struct lg_mark_key key = {guard, kind, hash};
    u64 *value = bpf_map_lookup_elem(&marks, &key);

    return value ? *value : 0;
}

/* The same in a frame of its own, which is verified once. */
GLOBAL u64 mark_get(u32 guard, u32 kind, u64 hash)
{
    return mark_lookup(guard, kind, hash);
}

struct member_marks {
    u64 member;
    u64 count;
};

static long member_marks_step(u32 slot, struct member_marks *sum)
{
    const struct lg_guard *guard = bpf_map_lookup_elem(&guards, &slot);

    if (guard && guard->id && guard->member == sum->member)
        sum->count += guard->held[LG_STOCK_MARKS];
    return LOOP_GO_ON;
}

/* It stays until the guard ends. */
GLOBAL int mark_set(u32 id, u32 kind, u64 hash, u64 value)
{
    struct lg_mark_key key = {id, kind, hash};
    struct lg_guard *guard = guard_get(id);

    if (guard && guard->member && !bpf_map_lookup_elem(&marks, &key)) {
        struct member_marks sum = {guard->member, unknown_zero()};

        slow_loop(LG_GUARDS_MAX, member_marks_step, &sum);
        if (sum.count >= LG_MEMBER_SHARE(LG_MARKS_MAX))
            return -E2BIG;
        __sync_fetch_and_add(&guard->held[LG_STOCK_MARKS], 1);
    }
    return (int)bpf_map_update_elem(&marks, &key, &value, BPF_ANY);
}

INLINE void mark_delete(u32 id, u32 kind, u64 hash)
{
    struct lg_guard *guard = guard_get(id);

    if (!bpf_map_delete_elem(&marks, &(struct lg_mark_key){id, kind, hash}) && guard &&
        guard->member)
        __sync_fetch_and_add(&guard->held[LG_STOCK_MARKS], -1);
}

/* The table that holds this list of globs now. */
INLINE u32 names_table(u32 guard, enum lg_table list)
{
    return mark_get(guard, LG_MARK_NAMES_TABLE, list) ?: list;
}

GLOBAL u32 made_get(u32 guard, u32 kind, u64 hash)
{
    struct lg_mark_key key = {guard, kind, hash};
    u32 *value = bpf_map_lookup_elem(&made, &key);

    return value ? *value : 0;
}

GLOBAL int made_set(u32 guard, u32 kind, u64 hash, u32 value)
{
    struct lg_mark_key key = {guard, kind, hash};

    return (int)bpf_map_update_elem(&made, &key, &value, BPF_ANY);
}

/* The page that holds a table's word. NULL past the end, which reads as zeros. */
INLINE const struct lg_page *table_page(u32 guard, u32 table, u32 index)
{
    struct lg_page_key key = {guard, table, index / LG_PAGE_WORDS};

    return bpf_map_lookup_elem(&pages, &key);
}

INLINE u32 page_word(const struct lg_page *page, u32 index)
{
    u64 offset = index % LG_PAGE_WORDS;

    barrier_var(offset);
    return page && offset < LG_PAGE_WORDS ? page->words[offset] : 0;
}

GLOBAL u32 table_word(u32 guard, u32 table, u32 index)
{
    return page_word(table_page(guard, table, index), index);
}

INLINE u8 table_byte(u32 guard, u32 table, u32 at)
{
    return table_word(guard, table, at / 4) >> at % 4 * 8;
}

#define RULE_WORD(guard, rule, field, word)                                                        \
    table_word((guard), LG_TABLE_RULES,                                                            \
               ((rule) * sizeof(struct lg_rule_row) + offsetof(struct lg_rule_row, field)) / 4 +   \
                   (word))

INLINE u64 rule_id_hash(u32 guard, u32 rule)
{
    return RULE_WORD(guard, rule, id_hash, 0) | (u64)RULE_WORD(guard, rule, id_hash, 1) << 32;
}
