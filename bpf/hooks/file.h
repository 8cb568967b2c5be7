/* Changes to files: protected paths, checkouts and cgroup files. */
#pragma once

#include "rules/cgroup_control.h"
#include "rules/checkout.h"
#include "state/verdict.h"

/* The rule that a change breaks next after `waived`, or -1. Points `act` at its anchor. */
GLOBAL int file_rule(u32 id, const struct file_change *change, const struct place *place,
                     struct act *act, int waived)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !change || !place || !act)
        return -1;

    bool reroutes = moves(change->op) || change->op == LG_OP_SYMLINK || change->op == LG_OP_UNLINK;
    struct anchor anchor = {change->dentry, place->hash};
    int rule;

    if (waived < 0 && rule_on(guard, LG_RULE_PATH) &&
        (place->path.dentry || (reroutes && place->own_flags & LG_ANCHOR_ABOVE_PATH))) {
        rule = LG_RULE_PATH;
        if (place->path.dentry)
            anchor = place->path;
    } else if (rule_on(guard, LG_RULE_CHECKOUT) && checkout_objects(id, change, place)) {
        rule = LG_RULE_CHECKOUT;
        if (place->git_flags)
            anchor = place->git;
    } else {
        return -1;
    }
    act->source = change->dentry;
    act->limit = anchor.dentry;
    act->anchor = anchor.hash;
    act->detail = change->op;
    return rule;
}

GLOBAL int file_verdict(u32 guard, int rule, struct act *act)
{
    return act && rule >= 0 && verdict(guard, rule, act, LG_KIND_FILE);
}

/* Returns true once the call has its verdict from this guard. */
GLOBAL int file_judge(u32 guard, struct file_change *change, struct act *act)
{
    struct place place;

    if (!change || !act)
        return true;
    place_locate(guard, change->dentry, &place);

    int rule = file_rule(guard, change, &place, act, -1);
    bool decided = file_verdict(guard, rule, act);

    if (!decided && rule == LG_RULE_PATH)
        decided = file_verdict(guard, file_rule(guard, change, &place, act, rule), act);
    if (!act->refused)
        checkout_note(guard, change, &place);
    return decided;
}

/* A link or a rename has a second name, whose operation follows the first in enum lg_file_op. */
struct file_call {
    u64 first;
    u64 second;
    u32 op;
    u16 by_git;
    u16 is_new;
};

GLOBAL int file_judge_call(u32 guard, const struct file_call *call, u32 task_flags, struct act *act)
{
    if (!call || !act || !guard_get(guard))
        return 0;

    struct file_change change = {
        .dentry = call->first,
        .op = call->op,
        .by_git = call->by_git,
        .is_new = call->is_new,
        .git_refreshes = task_flags & LG_TASK_GIT_REFRESH,
    };

    act->part = 0;
    if (file_judge(guard, &change, act) || !call->second)
        return 0;
    change.dentry = call->second;
    change.op++;
    return file_judge(guard, &change, act);
}

/* An open creates, then opens, then truncates. */
INLINE u8 stage_of(u32 op)
{
    return op == LG_OP_TRUNCATE ? 2 : op == LG_OP_WRITE;
}

INLINE int file_judge_all(const struct lg_task *job, const struct file_call *call)
{
    struct act act = {.scope = job->scope, .kind = LG_KIND_FILE, .stage = stage_of(call->op)};

    for_each_guard(id, job)
        file_judge_call(id, call, job->flags, &act);
    return act.refused ? -EPERM : 0;
}

INLINE bool current_is_git(void)
{
    struct task_struct *current = UNTRUSTED(task_struct, bpf_get_current_task_btf());
    struct dentry *program = current->mm->exe_file->f_path.dentry;

    return program->d_name.len == 3 &&
           (u32)inline_name_word(program) == WORD('g', 'i', 't', 0, 0, 0, 0, 0);
}

/* Which anchors matter to an operation, whoever does it. To git, work trees always matter. */
INLINE u32 filter_bits_for(enum lg_file_op op)
{
    switch (op) {
    case LG_OP_MKDIR:
    case LG_OP_LINK_FROM:
        return LG_FILTER_CLOSED | LG_FILTER_TREE;
    case LG_OP_SYMLINK:
    case LG_OP_MOVE_FROM:
    case LG_OP_UNLINK:
        return LG_FILTER_CLOSED | LG_FILTER_TREE | LG_FILTER_ABOVE;
    default:
        return LG_FILTER_CLOSED;
    }
}

/* The LSM hook sees an exchange twice, once from each side. Either shows both names. */
INLINE bool mirrors_exchange(const struct file_call *call)
{
    struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());
    struct lg_shared *state = shared_state();

    return regs->orig_ax == NR_RENAMEAT2 && regs->r8 & RENAME_EXCHANGE &&
           call->first > call->second && state && state->uses_lsm;
}

INLINE int judge_names(const struct lg_task *job, u32 op, u32 bits, u64 first, u64 second)
{
    u32 seen = place_filter(UNTRUSTED(dentry, first), bits);

    if (op == LG_OP_LINK_FROM || op == LG_OP_MOVE_FROM)
        seen |= place_filter(UNTRUSTED(dentry, second), bits);
    if (!(seen & (bits | LG_FILTER_TREE)))
        return 0;

    struct file_call call = {address_of((void *)first), address_of((void *)second), op,
                             current_is_git(), op == LG_OP_WRITE && bits & LG_FILTER_TREE};

    if ((!(seen & bits) && !call.by_git) || (op == LG_OP_MOVE_FROM && mirrors_exchange(&call)))
        return 0;
    return file_judge_all(job, &call);
}

INLINE int on_change(enum lg_file_op op, u64 first, u64 second)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    return judge_names(&job, op, filter_bits_for(op), first, second);
}

SEC("lsm/file_open")
int lg_open(u64 *arguments)
{
    struct file *file = (struct file *)arguments[0];
    struct lg_task job;

    /* Overlayfs truncates as it opens, even to read. */
    if (!(file->f_flags & (O_ACCMODE | O_TRUNC)) || !job_of_current(&job))
        return 0;
    file = UNTRUSTED(file, file);

    struct dentry *dentry = file->f_path.dentry;

    /* Overlayfs opens the real file under the name that has just been judged. */
    if (file->f_inode != dentry->d_inode)
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    if (dentry->d_sb->s_magic == CGROUP2_SUPER_MAGIC)
        return hook_result(cgroup_file_judge(address_of(dentry), 0, &job));

    /* Work trees matter only to a file that this call has made. */
    u32 bits = LG_FILTER_CLOSED | (file->f_mode & FMODE_CREATED ? LG_FILTER_TREE : 0);

    return judge_names(&job, LG_OP_WRITE, bits, (u64)dentry, 0);
}

/* Only the write itself shows which process is being pulled into one of the job's cgroups. */
SEC("lsm/file_permission")
int lg_write(u64 *arguments)
{
    struct lg_task job;

    if (!(arguments[1] & MAY_WRITE))
        return 0;

    struct dentry *dentry = UNTRUSTED(file, arguments[0])->f_path.dentry;

    if (dentry->d_sb->s_magic != CGROUP2_SUPER_MAGIC || !job_of_current(&job))
        return 0;

    u64 moved = task_being_written();

    return moved ? hook_result(cgroup_file_judge(address_of(dentry), moved, &job)) : 0;
}

#define ON_NAME(hook, op, position)                                                                \
    SEC("lsm/inode_" #hook)                                                                        \
    int lg_##hook(u64 *arguments)                                                                  \
    {                                                                                              \
        return on_change((op), arguments[position], 0);                                            \
    }

ON_NAME(create, LG_OP_CREATE, 1)
ON_NAME(mknod, LG_OP_CREATE, 1)
ON_NAME(mkdir, LG_OP_MKDIR, 1)
ON_NAME(symlink, LG_OP_SYMLINK, 1)
ON_NAME(unlink, LG_OP_UNLINK, 1)
ON_NAME(rmdir, LG_OP_RMDIR, 1)
ON_NAME(setxattr, LG_OP_ATTRIBUTES, 1)
ON_NAME(removexattr, LG_OP_ATTRIBUTES, 1)
ON_NAME(set_acl, LG_OP_ATTRIBUTES, 1)
ON_NAME(remove_acl, LG_OP_ATTRIBUTES, 1)

SEC("lsm/inode_link")
int lg_link(u64 *arguments)
{
    return on_change(LG_OP_LINK_FROM, arguments[0], arguments[2]);
}

SEC("lsm/inode_rename")
int lg_rename(u64 *arguments)
{
    return on_change(LG_OP_MOVE_FROM, arguments[1], arguments[3]);
}

/* Every way to truncate comes through here too. */
INLINE int on_setattr(u64 dentry, const struct iattr *attributes)
{
    u32 changes = attributes->ia_valid;
    u32 op = changes & (ATTR_MODE | ATTR_UID | ATTR_GID) ? LG_OP_ATTRIBUTES : LG_OP_TIMES;

    return on_change(changes & ATTR_SIZE ? LG_OP_TRUNCATE : op, dentry, 0);
}

/* The loader keeps the one of these two that fits the kernel's hook. */
SEC("lsm/inode_setattr")
int lg_setattr(u64 *arguments)
{
    return on_setattr(arguments[1], (struct iattr *)arguments[2]);
}

SEC("lsm/inode_setattr")
int lg_setattr_old(u64 *arguments)
{
    return on_setattr(arguments[0], (struct iattr *)arguments[1]);
}
