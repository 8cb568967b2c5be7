/*
 * The irreversible rule: in a protected checkout, git may not destroy history, here or at a remote.
 * The exec shows the command, but not the repository. That shows when git reads its config, which
 * it does before it changes anything, and cannot do without.
 */
#pragma once

#include "core/verdict.h"
#include "subjects/files/files.h"
#include "subjects/git/agent.h"

struct setting_search {
    struct user_reader reader;
    u64 tail; /* the last eight bytes, with letters in lower case, and the latest on top */
    u64 in_remote;
    u64 found;
};

#define ENDS_WITH(tail, literal) NAME_STARTS((tail) >> (9 - sizeof(literal)) * 8, literal)

GLOBAL int setting_search_advance(struct setting_search *search)
{
    if (!search)
        return false;

    int byte = user_byte(&search->reader);

    if (byte <= 0 || byte == '=' || byte == '\'')
        search->found = byte < 0 || (search->in_remote && (ENDS_WITH(search->tail, ".push") ||
                                                           ENDS_WITH(search->tail, ".mirror")));
    search->tail = search->tail >> 8 | (u64)(byte | ('a' - 'A')) << 56;
    search->in_remote = byte && (search->in_remote || ENDS_WITH(search->tail, "remote."));
    return !search->found;
}

static long setting_search_step(u32 index __attribute__((unused)), struct setting_search *search)
{
    return setting_search_advance(search) ? LOOP_GO_ON : LOOP_STOP;
}

/*
 * Whether remote.NAME.push or remote.NAME.mirror is named in the arguments, as by -c, or in the
 * environment that follows them, which is how -c reaches the command of an alias.
 */
GLOBAL int is_told_how_to_push(void)
{
    u64 mm = FOLLOW(task_struct, bpf_get_current_task(), mm);
    struct setting_search search = {.reader.address = READ_AT(mm_struct, mm, arg_start)};
    u64 length = READ_AT(mm_struct, mm, env_end) - search.reader.address;

    slow_loop(length < LOOP_MAX ? length : LOOP_MAX, setting_search_step, &search);
    return search.found != 0;
}

GLOBAL int push_may_be_forced(u32 guard, u64 repository)
{
    const struct git_subject *push = git_subject_of(bpf_get_current_task());
    u64 destination = push ? push->name : LG_TEXT_SEED;

    return mark_get(guard, LG_MARK_GIT_FORCED, lg_place_child(repository, destination)) ||
           is_told_how_to_push();
}

/* The config's place, if this guard tells git's commands apart in that repository; or 0. */
GLOBAL u64 agents_repository(u32 guard, u64 config)
{
    if (!guards_agent(guard))
        return 0;

    u64 place = heritage_of(guard, dentry_parent(config)).hash;

    return mark_get(guard, LG_MARK_GIT_CONFIG, place) ? place : 0;
}

/* Returns whether it is refused. The event shows the command, which follows argc on the stack. */
GLOBAL int irreversible_verdict(u32 guard, u32 scope, u32 refused)
{
    bool compat = syscall_is_compat(syscall_current());
    u64 stack = READ_AT(task_struct, bpf_get_current_task(), mm, start_stack);
    struct act act = {
        .source = stack + (compat ? sizeof(u32) : sizeof(u64)),
        .scope = scope,
        .kind = LG_KIND_EXEC,
        .compat = compat,
        .refused = refused,
    };

    if (guard_has_rule(guard, LG_RULE_IRREVERSIBLE))
        verdict(guard, LG_RULE_IRREVERSIBLE, &act, LG_KIND_EXEC);
    return act.refused;
}

/* Returns `findings` with this guard's: LG_GIT_JUDGED, and perhaps LG_GIT_STOPPED. */
GLOBAL u32 irreversible_ask(u32 id, const struct lg_task *job, u64 repository, u32 findings)
{
    if (job &&
        (job->flags & (LG_GIT_DESTROYS | LG_GIT_FORCES) || push_may_be_forced(id, repository)) &&
        irreversible_verdict(id, job->scope, (findings & LG_GIT_STOPPED) != 0))
        findings |= LG_GIT_STOPPED;
    return findings | LG_GIT_JUDGED;
}

/* Git reads its config several times, and one command gives one event. */
INLINE bool irreversible_refuses(const struct lg_task *job, u64 config)
{
    u32 findings = 0;

    if (job->flags & LG_GIT_JUDGED || !(job->flags & (LG_GIT_DESTROYS | LG_GIT_PUSHES)))
        return job->flags & LG_GIT_STOPPED;
    for_each_guard(id, job) {
        u64 repository = agents_repository(id, config);

        if (repository)
            findings = irreversible_ask(id, job, repository, findings);
    }
    if (findings)
        git_intents_change(findings, 0);
    return findings & LG_GIT_STOPPED;
}
