/* The uncommitted rule: what git could not bring back keeps its name. */
#pragma once

#include "subjects/files/files.h"
#include "subjects/work/survey_table.h"

#define MADE_COPY (MADE_OF_FILES + 1)

struct listed_search {
    const struct lg_page *page;
    u64 place;
    u64 entry;
};

static long listed_search_step(u32 index, struct listed_search *search)
{
    u32 word = lg_uncommitted_word(search->place, index);

    search->entry = page_word(search->page, word) | (u64)page_word(search->page, word + 1) << 32;
    return !search->entry || search->entry == search->place;
}

/* Whether the survey lists a file of this name, or a directory that held one. */
GLOBAL int is_uncommitted(u32 guard, u32 table, u64 place)
{
    u32 page_count = page_word(table_page(guard, table, 0), 0);
    struct listed_search search = {NULL, place, 0};

    if (!page_count)
        return false;
    search.page = table_page(guard, table, lg_uncommitted_page(place, page_count) * LG_PAGE_WORDS);
    slow_loop(LG_UNCOMMITTED_SLOTS, listed_search_step, &search);
    return search.entry == place;
}

GLOBAL int is_directory(u64 dentry)
{
    return (READ_AT(dentry, dentry, d_inode, i_mode) & S_IFMT) == S_IFDIR;
}

GLOBAL u64 current_task_key(void)
{
    u64 task = bpf_get_current_task();

    return task * LG_PLACE_FACTOR + READ_AT(task_struct, task, start_boottime);
}

/*
 * Between file systems, `mv new old` deletes the old file, copies, and then deletes the new one. No
 * hook sees the rename that it tried first. So what mv deletes before it has made anything counts
 * as renamed over.
 */
INLINE void note_copy(u32 guard, const struct file_change *change)
{
    if (change->by_mv && !change->exists)
        made_set(guard, MADE_COPY, current_task_key(), true);
}

/* An exchange of two files rewrites both. A directory that is exchanged goes away. */
INLINE bool takes_name_away(u32 guard, const struct file_change *change)
{
    if (change->exchanges)
        return is_directory(change->dentry);
    if (change->op == LG_OP_UNLINK)
        return !change->by_mv || made_get(guard, MADE_COPY, current_task_key());
    return change->op == LG_OP_MOVE_FROM;
}

INLINE bool uncommitted_objects(u32 guard, const struct file_change *change,
                                const struct place *place)
{
    return place->flags & LG_ANCHORS_OF_SURVEY && place->origin != ORIGIN_JOB &&
           takes_name_away(guard, change) &&
           is_uncommitted(guard, lg_survey_table(place->flags), place->hash);
}

INLINE bool ask_uncommitted(u32 guard, struct file_change *change, struct place *place)
{
    return uncommitted_objects(guard, change, place) && !current_is_protected(guard) &&
           file_decide(guard, LG_RULE_UNCOMMITTED, LG_ANCHORS_OF_SURVEY, change, place);
}
