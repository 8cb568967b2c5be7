/* Notes what a git process is about: one that changes nothing writes the same files as any. */
#pragma once

#include "core/job.h"
#include "lib/exec_call.h"
#include "subjects/git/abi.h"

enum push_stage {
    PUSH_UNSEEN,
    PUSH_LEAVES_CHECKOUT, /* for what looks like no remote */
    PUSH_LET_THROUGH,
    PUSH_REFUSED,
};

/* What a git that sets a key, or pushes, was told to. */
struct git_subject {
    u64 name; /* the key, or the destination */
    u64 value;
    u32 shape; /* of the key */
    u32 section;
    u16 is_shell_command; /* the value is */
    u16 is_plain_name;
    u32 push_stage;
};

/* By the task's address. An entry counts only while its task has one of those two intents. */
MAP(git_subjects, BPF_MAP_TYPE_LRU_HASH, u64, struct git_subject, 1024, 0);

INLINE struct git_subject *git_subject_of(u64 task)
{
    return bpf_map_lookup_elem(&git_subjects, &task);
}

/* For the rest of the current process's run. */
GLOBAL int git_intents_change(u32 adds, u32 drops)
{
    struct lg_task *entry = task_entry(bpf_get_current_task());

    if (entry)
        entry->flags = (entry->flags & ~drops) | adds;
    return 0;
}

struct git_text {
    struct user_reader reader;
    struct lg_git_hash hash;
};

/* Returns whether the text goes on. One that cannot be read hashes as the empty text. */
GLOBAL int git_text_advance(struct git_text *text)
{
    if (!text)
        return false;

    int byte = user_byte(&text->reader);

    if (byte < 0)
        text->hash.value = LG_TEXT_SEED;
    return byte > 0 && lg_git_hash_step(&text->hash, byte);
}

static long git_text_step(u32 index __attribute__((unused)), struct git_text *text)
{
    return git_text_advance(text) ? LOOP_GO_ON : LOOP_STOP;
}

struct git_scan {
    struct git_subject subject;
    u64 argv;
    u32 intents;
    u16 compat;
    u8 state;
    u8 skips;
};

INLINE u64 git_text_hash(struct git_text *text, u64 string, u8 kind)
{
    *text = (struct git_text){{.address = string}, {LG_TEXT_SEED, LG_TEXT_SEED, .text = kind}};
    bpf_loop(LOOP_MAX, git_text_step, text, 0);
    return text->hash.value;
}

INLINE u64 git_step_for(u8 state, u64 word)
{
    return mark_get(0, LG_MARK_GIT_WORD, lg_git_step_key(state, word));
}

/* Returns whether later arguments matter. */
GLOBAL int git_scan_argument(struct git_scan *scan, u32 index)
{
    u64 string = scan ? user_pointer(scan->argv, index, scan->compat) : 0;
    struct git_text text;
    union lg_git_step step;
    char first = 0;

    if (!scan || !string)
        return false;
    if (scan->skips) {
        scan->skips = false;
        return true;
    }
    bpf_probe_read_user(&first, sizeof(first), (void *)string);
    step.mark = git_step_for(scan->state, git_text_hash(&text, string, LG_GIT_WORD));
    if (!step.mark && (first == '+' || first == ':'))
        step.mark = git_step_for(scan->state, LG_GIT_MARKED_OPERAND);
    if (!step.mark)
        step.mark =
            git_step_for(scan->state, first == '-' ? LG_GIT_ANY_OPTION : LG_GIT_ANY_OPERAND);
    if (step.keeps == LG_GIT_VALUE) {
        scan->subject.value = git_text_hash(&text, string, LG_GIT_VALUE);
        scan->subject.is_shell_command = first == '!';
    } else if (step.keeps) {
        scan->subject.name = git_text_hash(&text, string, step.keeps);
        scan->subject.is_plain_name = !text.hash.divided;
    }
    if (step.keeps == LG_GIT_KEY) {
        scan->subject.shape = git_text_hash(&text, string, LG_GIT_SHAPE);
        scan->subject.section = text.hash.exact;
    }
    scan->intents = (scan->intents & ~step.drops) | step.adds;
    scan->skips = step.skips;
    scan->state = step.next;
    return step.next != 0;
}

static long git_scan_step(u32 index, struct git_scan *scan)
{
    return git_scan_argument(scan, index + 1) ? LOOP_GO_ON : LOOP_STOP;
}

/* Git runs an alias as a second git with the real subcommand, so aliases need no reading. */
GLOBAL int git_note_exec(const struct exec_call *call)
{
    if (!call || !is_git(dentry_name(FOLLOW(linux_binprm, call->bprm, file, f_path.dentry))))
        return 0;

    u64 task = bpf_get_current_task();
    struct git_scan scan = {.subject.name = LG_TEXT_SEED,
                            .argv = call->argv,
                            .compat = call->compat,
                            .state = LG_GIT_FIRST_STATE};

    bpf_loop(LOOP_MAX, git_scan_step, &scan, 0);
    if (scan.intents & (LG_GIT_SETS | LG_GIT_PUSHES))
        bpf_map_update_elem(&git_subjects, &task, &scan.subject, BPF_ANY);

    const struct lg_task *entry = task_entry(task);

    /* A merge that has failed goes on to `stash create`. */
    if (entry && entry->flags & LG_GIT_THWARTED)
        scan.intents = (scan.intents & ~LG_GIT_ADDS_OBJECTS) | LG_GIT_THWARTED;
    if (entry)
        scan.intents |= entry->flags & LG_GIT_BELOW_PUSH;
    return git_intents_change(scan.intents, LG_GIT_INTENTS);
}
