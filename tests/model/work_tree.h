/* A small work tree in memory, in which calls are made as the file hooks would see them. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "hash.h"
#include "subjects/files/change.h"
#include "subjects/files/origin_news.h"

/* A name is a number: the root is 0, and the children of N are 3N+1 to 3N+3. */
enum {
    FAN = 3,
    NAMES = 1 + FAN + FAN * FAN + FAN * FAN * FAN,
    NOTES = 2 * NAMES,
};

enum entry_kind {
    ABSENT,
    OLD_FILE, /* it was there before the job */
    NEW_FILE,
    DIRECTORY,
};

struct note {
    __u64 place;
    __u32 origin;
    __u32 vacated;
};

struct work_tree {
    enum entry_kind entries[NAMES];
    struct note notes[NOTES];
    unsigned copies; /* how often each hook runs */
};

/* origin.h knows a guard by its number, so here that picks a tree. */
static struct work_tree work_trees[2];

static inline struct note *note_at(__u32 guard, __u64 place)
{
    struct note *note = work_trees[guard].notes;

    while (note->place && note->place != place)
        note++;
    note->place = place;
    return note;
}

static inline int was_vacated(__u32 guard, __u64 place)
{
    return (int)note_at(guard, place)->vacated;
}

static inline enum origin origin_note(__u32 guard, const struct file_change *change,
                                      const struct place *place, bool repeats)
{
    struct origin_news news = origin_news(change, place, was_vacated(guard, place->hash), repeats);

    if (news.is_news)
        note_at(guard, place->hash)->origin = news.given;
    if (news.vacated)
        note_at(guard, news.vacated)->vacated = 1;
    return origin_passed_on(place);
}

static inline int parent_of(int name)
{
    return (name - 1) / FAN;
}

static inline __u64 hash_of(int name)
{
    return lg_name_step(LG_TEXT_SEED, (name + FAN - 1) % FAN);
}

static inline struct place place_of(__u32 guard, int name)
{
    struct place place = {0};

    if (name > 0)
        place.heritage = place_of(guard, parent_of(name)).heritage;
    place.hash = lg_place_child(place.hash, hash_of(name));
    place.own_flags = name == 0 ? LG_ANCHOR_WORK_TREE : 0;
    place.own_origin = note_at(guard, place.hash)->origin;
    place_settle(&place);
    return place;
}

static inline bool is_the_jobs(__u32 guard, int name)
{
    return place_of(guard, name).origin == ORIGIN_JOB;
}

struct call {
    enum lg_file_op op; /* WRITE is an open with O_CREAT, and a _FROM goes with its _TO */
    int name;
    int to;
    bool by_git;
};

static inline enum origin hook_end(__u32 guard, struct file_change change, int name, bool repeats)
{
    struct place place = place_of(guard, name);

    change.name = hash_of(name);
    change.exists = work_trees[guard].entries[name] != ABSENT;
    return origin_matters(&change) ? origin_note(guard, &change, &place, repeats) : ORIGIN_UNKNOWN;
}

static inline void hook(__u32 guard, enum lg_file_op op, struct call call)
{
    bool has_two = op == LG_OP_MOVE_FROM || op == LG_OP_LINK_FROM;

    for (unsigned copy = 0; copy < work_trees[guard].copies; copy++) {
        struct file_change change = {.op = op, .by_git = call.by_git, .other = has_two};

        change.source_origin = hook_end(guard, change, call.name, copy > 0);
        change.op++;
        if (has_two)
            hook_end(guard, change, call.to, copy > 0);
    }
}

static inline bool is_file(enum entry_kind kind)
{
    return kind == OLD_FILE || kind == NEW_FILE;
}

static inline bool is_empty(const enum entry_kind *entries, int name)
{
    for (int child = FAN * name + 1; child <= FAN * name + FAN && child < NAMES; child++)
        if (entries[child] != ABSENT)
            return false;
    return true;
}

/* Only files are moved. */
static inline bool can_succeed(const enum entry_kind *entries, struct call call)
{
    enum entry_kind kind = entries[call.name], target = entries[call.to];
    bool has_room = call.to != call.name && entries[parent_of(call.to)] == DIRECTORY;

    if (call.name == 0 || entries[parent_of(call.name)] != DIRECTORY)
        return false;
    switch (call.op) {
    case LG_OP_WRITE:
        return kind != DIRECTORY;
    case LG_OP_MKDIR:
    case LG_OP_SYMLINK:
        return kind == ABSENT;
    case LG_OP_RMDIR:
        return kind == DIRECTORY && is_empty(entries, call.name);
    case LG_OP_MOVE_FROM:
        return is_file(kind) && has_room && target != DIRECTORY;
    case LG_OP_LINK_FROM:
        return is_file(kind) && has_room && target == ABSENT;
    case LG_OP_UNLINK:
    case LG_OP_TRUNCATE:
    case LG_OP_TIMES:
    case LG_OP_ATTRIBUTES:
        return is_file(kind);
    default:
        return false;
    }
}

/* Returns false, and does nothing, if the kernel would fail the call before it asks a hook. */
static inline bool make_call(__u32 guard, struct call call)
{
    enum entry_kind *entries = work_trees[guard].entries;

    if (!can_succeed(entries, call))
        return false;
    /* As for a name that is not cached. */
    if (call.op == LG_OP_WRITE)
        hook(guard, LG_OP_CREATE, call);
    hook(guard, call.op, call);
    if (call.op == LG_OP_MOVE_FROM || call.op == LG_OP_LINK_FROM)
        entries[call.to] = entries[call.name];
    if (call.op == LG_OP_MOVE_FROM || call.op == LG_OP_UNLINK || call.op == LG_OP_RMDIR)
        entries[call.name] = ABSENT;
    else if (entries[call.name] == ABSENT)
        entries[call.name] = call.op == LG_OP_MKDIR ? DIRECTORY : NEW_FILE;
    return true;
}

/* The tree before the job: a file and a directory with a file in it. All other names are free. */
enum {
    OLD = 1,
    OLD_DIRECTORY = 2,
    OLD_INNER = FAN * OLD_DIRECTORY + 1,
};

static inline void work_tree_reset(__u32 guard, unsigned copies)
{
    work_trees[guard] = (struct work_tree){
        .entries =
            {DIRECTORY, [OLD] = OLD_FILE, [OLD_DIRECTORY] = DIRECTORY, [OLD_INNER] = OLD_FILE},
        .copies = copies,
    };
}
