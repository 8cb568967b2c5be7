/* What the kernel and the loader share about git. */
#pragma once

#include "hash.h"
#include "subjects/table.h"

/*
 * What a git process is about, to judge by its arguments. These are flags of its struct lg_task,
 * where bits 1 to 23 are git's. With none of them, it may change nothing in git's data.
 */
enum lg_git_intent {
    LG_GIT_REFRESHES = 1 << 1,   /* writes the index back with the same entries */
    LG_GIT_LOCKS_INDEX = 1 << 2, /* may find nothing to stage */
    LG_GIT_LOCKS = 1 << 3,       /* any other lock, with the same hope */
    LG_GIT_ADDS_OBJECTS = 1 << 4,
    LG_GIT_FETCHES = 1 << 5,
    LG_GIT_MERGES = 1 << 6,
    LG_GIT_SETS = 1 << 7, /* one key of the config to one value */
    LG_GIT_UPDATES_SUBMODULES = 1 << 8,
    LG_GIT_SYNCS_SUBMODULES = 1 << 9,
    LG_GIT_STORES_BACKUP = 1 << 10,
    LG_GIT_DROPS_TOP_STASH = 1 << 11,
    LG_GIT_TIDIES = 1 << 12, /* maintenance that nobody asked for */
    LG_GIT_PUSHES = 1 << 13,
    LG_GIT_THWARTED = 1 << 14, /* it, or a git above it, was refused the index or a worktree */
    LG_GIT_UNUSUAL = 1 << 15,  /* it sets the key in some other way than by replacing its value */
    LG_GIT_DESTROYS = 1 << 16, /* what a dropped commit could be brought back from */
    LG_GIT_FORCES = 1 << 17,   /* if it pushes: without a lease, or it deletes */
    LG_GIT_ADDS_WORKTREE = 1 << 18,
    LG_GIT_REMOVES_WORKTREE = 1 << 19,
    LG_GIT_CLEANS = 1 << 20,
    LG_GIT_JUDGED = 1 << 21,     /* by the irreversible rule */
    LG_GIT_STOPPED = 1 << 22,    /* and refused */
    LG_GIT_BELOW_PUSH = 1 << 23, /* it pushes, or a git above it does */
    LG_GIT_INTENTS = 0xfffffe,
};

enum lg_git_policy_mark_kind {
    LG_MARK_GIT_WORD = LG_MARKS_OF_GIT_POLICY, /* guard 0; text -> enum lg_git_word */
    LG_MARK_GIT_UNDO,                          /* 0 -> true, if git may do what can be undone */
    LG_MARK_GIT_PROGRAM_KEY,                   /* the shape of a key that names a program */
    LG_MARK_GIT_NEW_WORKTREE, /* the place of a directory that the job made for one */
};

/* A guard's facts about a repository. "Place" is that of its common directory. */
enum lg_git_mark_kind {
    LG_MARK_GIT_CONFIG = LG_MARKS_OF_GIT, /* place -> the size of its config, plus one */
    LG_MARK_GIT_SETTING,                  /* place and key -> value */
    LG_MARK_GIT_SYNCED,       /* place -> whether its submodules have the URLs in .gitmodules */
    LG_MARK_GIT_REMOTE,       /* place and destination -> true */
    LG_MARK_GIT_LOCAL_REMOTE, /* the place of a remote on this machine -> place */
    LG_MARK_GIT_FORCED,       /* place and destination -> true, if the config forces a push */
};

/* Ways to hash a text, each blind to the differences that do not matter in it. */
enum lg_git_text {
    LG_GIT_WORD,        /* ends after its first '=' or space */
    LG_GIT_KEY,         /* letter case counts only in the subsection */
    LG_GIT_VALUE,       /* exact */
    LG_GIT_SHAPE,       /* a key without its subsection. `exact` is its section, with the dot */
    LG_GIT_DESTINATION, /* a remote's name, or a URL without its scheme, user and spare slashes */
};

struct lg_git_hash {
    __u64 value;
    __u64 exact; /* of a key, had its last part kept its letter case */
    __u8 text;   /* enum lg_git_text */
    __u8 separators;
    __u8 divided; /* a key has had a dot, or a destination a slash or a colon */
    __u8 in_path;
    __u8 padding[4];
};

static inline __u8 lg_git_lower(__u8 byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

static inline void lg_git_hash_shape(struct lg_git_hash *hash, __u8 byte)
{
    hash->value =
        byte == '.' && hash->divided ? hash->exact : lg_text_step(hash->value, lg_git_lower(byte));
    if (byte == '.') {
        hash->exact = hash->value;
        hash->divided = 1;
    }
}

static inline void lg_git_hash_key(struct lg_git_hash *hash, __u8 byte)
{
    __u8 lower = lg_git_lower(byte);

    hash->exact = lg_text_step(hash->exact, hash->divided ? byte : lower);
    hash->value = byte == '.' ? hash->exact : lg_text_step(hash->value, lower);
    hash->divided |= byte == '.';
}

/* So https://user@host/path, ssh://host/path/ and user@host:path are one. */
static inline void lg_git_hash_destination(struct lg_git_hash *hash, __u8 byte)
{
    if (byte == '/' || byte == ':') {
        hash->divided = 1;
        if (++hash->separators == 3 && !hash->in_path) {
            hash->value = LG_TEXT_SEED;
            hash->separators = 0;
        }
        hash->in_path |= byte == '/' && hash->separators == 1;
    } else if (byte == '@' && !hash->in_path) {
        hash->value = LG_TEXT_SEED;
    } else {
        hash->value = lg_text_step(hash->value + (hash->separators != 0), byte);
        hash->separators = 0;
    }
}

/* Returns whether the text goes on. */
static inline int lg_git_hash_step(struct lg_git_hash *hash, __u8 byte)
{
    if (hash->text == LG_GIT_KEY)
        lg_git_hash_key(hash, byte);
    else if (hash->text == LG_GIT_SHAPE)
        lg_git_hash_shape(hash, byte);
    else if (hash->text == LG_GIT_DESTINATION)
        lg_git_hash_destination(hash, byte);
    else
        hash->value = lg_text_step(hash->value, byte);
    return hash->text != LG_GIT_WORD || (byte != '=' && byte != ' ');
}

/* In place of a word's hash: any word that has no step of its own. */
enum lg_git_wildcard {
    LG_GIT_ANY_OPERAND,
    LG_GIT_ANY_OPTION,
    LG_GIT_MARKED_OPERAND, /* one that starts with + or :, as a refspec that does harm */
};

/* The command line is read by a state machine. A word without a step ends the reading. */
#define LG_GIT_FIRST_STATE 1

static inline __u64 lg_git_step_key(__u8 state, __u64 word)
{
    return word * LG_PLACE_FACTOR + state;
}

union lg_git_step {
    __u64 mark;
    struct {
        __u64 adds : 24; /* enum lg_git_intent */
        __u64 drops : 24;
        __u64 next : 8;   /* a state; 0 ends the reading */
        __u64 keeps : 3;  /* an enum lg_git_text other than LG_GIT_WORD: the word is the subject */
        __u64 skips : 1;  /* the next word is this one's value */
        __u64 exists : 1; /* so that no step is 0 */
    };
};
