/* Scopes: a tree of labels, waivers and bindings. A task points at one, and sees those above it. */
#pragma once

#include "core/maps.h"

struct scope_tally {
    u64 denials;
    u64 last_rule;    /* the guard's id above the rule's number */
    u64 rule_in_hand; /* the one being read, which a new denial must not change halfway */
    u64 last_scope;   /* where that denial was */
};

struct scope {
    s64 references; /* tasks in it, and scopes below it */
    u64 creator;
    struct scope_tally tallies[LG_TALLIES]; /* in it and below it */
    u32 parent;
    u32 depth;
    u32 isolation; /* the nearest isolated scope */
    u32 labelled;  /* the nearest scope with a label */
    u32 flags;
    u32 binds; /* it or a scope above it binds a name */
    struct lg_scope_terms terms;
};

MAP(scopes, BPF_MAP_TYPE_HASH, u32, struct scope, LG_SCOPES_MAX, BPF_F_NO_PREALLOC);

INLINE struct scope *scope_get(u32 id)
{
    return bpf_map_lookup_elem(&scopes, &id);
}

INLINE u32 scope_depth(u32 id)
{
    struct scope *scope = scope_get(id);

    return scope ? scope->depth : 0;
}

struct scope_walk {
    u64 id;
    u64 wanted;
    u64 found;
};

/* Steps to the parent, and returns the scope that it left. */
INLINE struct scope *scope_next(struct scope_walk *walk)
{
    struct scope *scope = scope_get(walk->id);

    if (scope)
        walk->id = scope->parent;
    return scope;
}

#define SCOPE_WALK(step, from, sought)                                                             \
    ({                                                                                             \
        struct scope_walk walk_ = {(from), (sought), 0};                                           \
        slow_loop(LG_SCOPE_DEPTH, (step), &walk_);                                                 \
        walk_.found;                                                                               \
    })

INLINE void scope_hold(u32 id)
{
    struct scope *scope = id ? scope_get(id) : NULL;

    if (scope)
        __sync_fetch_and_add(&scope->references, 1);
}

static long scope_release_step(u32 index __attribute__((unused)), struct scope_walk *walk)
{
    u32 id = walk->id;
    struct scope *scope = scope_next(walk);

    if (!scope || __sync_fetch_and_add(&scope->references, -1) != 1)
        return LOOP_STOP;
    bpf_map_delete_elem(&scopes, &id);
    return LOOP_GO_ON;
}

GLOBAL int scope_release(u32 id)
{
    return (int)SCOPE_WALK(scope_release_step, id, 0);
}

static long scope_within_step(u32 index __attribute__((unused)), struct scope_walk *walk)
{
    walk->found = walk->id == walk->wanted;
    return walk->found || !scope_next(walk);
}

GLOBAL int scope_within(u32 id, u32 outer)
{
    return (int)SCOPE_WALK(scope_within_step, id, outer);
}

INLINE void scope_tally_add(struct scope *scope, enum lg_scope_tally tally,
                            const struct scope_walk *denial)
{
    if (!scope)
        return;
    if (denial->wanted) {
        scope->tallies[tally].last_rule = denial->wanted;
        scope->tallies[tally].last_scope = denial->found;
    }
    __sync_fetch_and_add(&scope->tallies[tally].denials, denial->wanted ? 1 : -1);
}

static long scope_count_step(u32 index __attribute__((unused)), struct scope_walk *walk)
{
    struct scope *scope = scope_next(walk);

    if (!scope)
        return LOOP_STOP;
    scope_tally_add(scope, LG_TALLY_ALL, walk);
    if (scope->flags & LG_SCOPE_APART)
        return LOOP_STOP;
    if (scope->flags & LG_SCOPE_REVOKE)
        scope_tally_add(scope_get(scope->parent), LG_TALLY_LATE, walk);
    else
        scope_tally_add(scope_get(scope->parent), LG_TALLY_CURRENT, walk);
    return LOOP_GO_ON;
}

/* With no guard and no rule, it takes one back. */
INLINE void scope_count_denial(u32 id, u32 guard, u32 rule)
{
    struct scope_walk walk = {id, (u64)guard << 32 | rule, id};

    scope_tally_add(scope_get(id), LG_TALLY_CURRENT, &walk);
    scope_tally_add(scope_get(id), LG_TALLY_DIRECT, &walk);
    slow_loop(LG_SCOPE_DEPTH, scope_count_step, &walk);
}

static long scope_waives_step(u32 index, struct scope_walk *walk)
{
    u32 at = index % LG_SCOPE_WAIVERS;
    struct scope *scope = scope_get(walk->id);

    if (!scope)
        return LOOP_STOP;
    walk->found = !(scope->flags & LG_SCOPE_REVOKE) &&
                  (scope->flags & LG_SCOPE_ALLOW_ALL || scope->terms.waivers[at] == walk->wanted);
    if (at == LG_SCOPE_WAIVERS - 1)
        walk->id = scope->parent;
    return walk->found != 0;
}

GLOBAL int scope_waives(u32 id, u32 guard, u32 rule)
{
    struct scope_walk walk = {id, 0, 0};

    if (!id || !RULE_WORD(guard, rule, waivable, 0))
        return false;
    walk.wanted = rule_id_hash(guard, rule);
    slow_loop(LG_SCOPE_DEPTH * LG_SCOPE_WAIVERS, scope_waives_step, &walk);
    return (int)walk.found;
}

static long scope_binding_step(u32 index __attribute__((unused)), struct scope_walk *walk)
{
    struct scope *scope = scope_next(walk);

    if (!scope || !scope->binds)
        return LOOP_STOP;
    for (int i = 0; i < LG_SCOPE_BINDINGS && scope->terms.bindings[i].name; i++)
        if (scope->terms.bindings[i].name == walk->wanted) {
            walk->found = scope->terms.bindings[i].value;
            return LOOP_STOP;
        }
    return LOOP_GO_ON;
}

/* The hash of the value that the nearest scope binds to this name, or 0. */
GLOBAL u64 scope_binding(u32 id, u64 name)
{
    return id ? SCOPE_WALK(scope_binding_step, id, name) : 0;
}
