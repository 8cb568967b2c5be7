/* Reads a change off a dentry, and finds its place for one guard. */
#pragma once

#include "subjects/files/origin.h"

/*
 * What the changes that reach one hook can do. Each hook holds its own copy of the rules, which the
 * kernel verifies anew, so it leaves out those parts that cannot concern it.
 */
enum change_trait {
    CAN_BE_GITS = 1 << 0, /* git sets no extended attribute, and keeps no data in a special file */
    CAN_REMOVE = 1 << 1,
    CAN_MAKE_FILE = 1 << 2,
    CAN_WRITE = 1 << 3,
    CAN_CHANGE_ORIGIN = 1 << 4,
    CAN_MAKE_LOCK = 1 << 5, /* a directory or a symlink */
};

INLINE const u64 *inline_name(struct dentry *dentry)
{
    /* Linux 6.14 made a union of it. */
    if (bpf_core_field_exists(dentry->d_iname))
        return (u64 *)dentry->d_iname;
    /* Or the compiler would take the address of a field that is missing, ahead of the test. */
    barrier_var(dentry);
    return (u64 *)dentry->d_shortname.words;
}

INLINE u64 inline_name_word(struct dentry *dentry)
{
    return *inline_name(dentry);
}

/* As name_hash(), but a short name lies in the dentry itself, and needs no probe. */
INLINE u64 own_name_hash(struct dentry *dentry, u32 length)
{
    const u64 *words = inline_name(dentry);
    u64 hash = LG_TEXT_SEED;

    if (length >= LG_INLINE_NAME)
        return name_hash(dentry_name(address_of(dentry)));
#pragma unroll
    for (int i = 0; i < LG_INLINE_NAME / 8; i++, length -= 8) {
        u64 word = words[i];

        if (length < 8)
            return lg_name_step(hash, word & ((1ULL << length * 8) - 1));
        hash = lg_name_step(hash, word);
    }
    return hash;
}

INLINE struct file_change change_by(const struct lg_task *job)
{
    struct task_struct *current = UNTRUSTED(task_struct, bpf_get_current_task_btf());
    struct dentry *program = current->mm->exe_file->f_path.dentry;
    u32 length = program->d_name.len;

    return (struct file_change){
        .task_flags = job->flags,
        .scope = job->scope,
        .by_git =
            length == 3 && (u32)inline_name_word(program) == WORD('g', 'i', 't', 0, 0, 0, 0, 0),
        .by_mv = length == 2 && (u16)inline_name_word(program) == WORD('m', 'v', 0, 0, 0, 0, 0, 0),
    };
}

/* A load through a hook's own argument needs no check, so only pointers come through a cast. */
INLINE void change_aim(struct file_change *change, enum lg_file_op op, struct dentry *dentry,
                       u32 traits)
{
    struct dentry *untrusted = UNTRUSTED(dentry, dentry), *directory = untrusted->d_parent;
    struct inode *inode = untrusted->d_inode;

    change->op = op;
    change->dentry = address_of(dentry);
    change->exists = address_of(inode) && !change->is_created;
    if (traits & CAN_REMOVE)
        change->is_socket = change->exists && (inode->i_mode & S_IFMT) == S_IFSOCK;
    if (directory == untrusted) {
        change->name = root_place(change->dentry);
        change->may_be_anchor = true;
        change->lineage = 0;
        return;
    }

    const struct lg_shared *state = shared_state();
    u32 length = dentry->d_name.len;

    change->may_be_anchor =
        state ? state->filter[lg_filter_slot(inline_name_word(dentry), length)] : true;
    change->name = own_name_hash(dentry, length);
    change->lineage = lineage_of(directory);
}

INLINE bool directory_survey(u64 edition, struct file_change *change, struct heritage *heritage)
{
    place_survey(edition, dentry_parent(change->dentry), heritage);
    return directory_remember(edition, change, heritage);
}

/* The origin is right only where origin_matters(). */
INLINE void place_find(u64 edition, struct file_change *change, struct place *place, u32 traits)
{
    struct heritage *directory = &place->heritage;
    u32 guard = edition;

    *place = (struct place){0};
    if (change->lineage && !directory_recall(edition, change->lineage, directory) &&
        !directory_survey(edition, change, directory))
        directory_survey(edition, change, directory);
    place->hash = lg_place_child(directory->hash, change->name);
    if (change->may_be_anchor)
        place->own_flags = mark_get(guard, LG_MARK_ANCHOR, place->hash);
    if (traits & CAN_BE_GITS &&
        (place->flags | place->own_flags) & (LG_ANCHOR_WORK_TREE | LG_ANCHOR_KEPT) &&
        origin_matters(change))
        place->own_origin = origin_get(guard, place->hash);
    place_settle(place);
}

GLOBAL u64 current_directory(void)
{
    return FOLLOW(task_struct, bpf_get_current_task(), fs, pwd.dentry);
}

/* Adds what the checkout rule must know of the way up to its anchor. */
INLINE void place_find_git(u32 guard, const struct file_change *change, struct place *place)
{
    bool in_tree = place->git_flags == LG_ANCHOR_WORK_TREE;

    place->git = (struct anchor){0};
    if (!place->git_flags || (in_tree && place->origin == ORIGIN_JOB))
        return;

    u64 cwd = in_tree ? current_directory() : 0;

    place->git = (struct anchor){change->dentry, place->hash};
    place->git_child = place_trace(guard, &place->git, LG_ANCHORS_OF_CHECKOUT, cwd);
    if (in_tree && (!place->git_child ||
                    mark_get(guard, LG_MARK_ANCHOR, place->git.hash) & LG_ANCHORS_OF_CHECKOUT))
        place->cwd.dentry = 0;
}
