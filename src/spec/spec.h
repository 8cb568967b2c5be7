/* All that there is to know of a guard, from its policy to its place in the kernel. */
#pragma once

#include "layout.h"
#include "policy/policy.h"

#define SPEC_NOBODY (-1)

struct spec_rule {
    char *id;
    char *because;
    bool waivable;
    int64_t state;        /* enum rule_state */
    struct strlist words; /* the globs of a command rule, which its events may show */
};

/* A place that the file hooks look for. */
struct anchor {
    int64_t hash;
    int64_t slot;  /* in the name filter */
    int64_t flags; /* enum lg_anchor; 0 in a record of version 1 */
    char *path;    /* for events to name */
};

struct spec_mark {
    __u64 kind; /* enum lg_mark_kind */
    __u64 hash;
    __u64 value;
};

struct spec_uncommitted {
    __u64 table;
    __u64 place;
};

struct spec {
    char *name; /* NULL until it is made up, if none was given */
    bool name_made_up;
    char *policy_file;
    char *profile;
    struct strlist inherited; /* see policy/inherited.h */
    char *directory;          /* that it was started in; NULL if `attach` had no use for that */
    char *cgroup;
    int64_t caller; /* the uid that resolved its paths, or SPEC_NOBODY */
    char *home;     /* the caller's, with no symlink in it, as events name it; or NULL */
    bool audit;
    bool engages_env;
    int64_t pids_max;
    struct spec_rule *rules; /* by number */
    size_t rule_count;
    int64_t builtin_rules; /* how many of them the build that made it had built in */

    struct strlist units;
    struct strlist paths;
    struct strlist policy_files;
    struct strlist checkouts;     /* their roots */
    struct strlist own_checkouts; /* a protected path above one does not cover it */
    struct strlist git_writable;
    struct strlist deputy_sockets;
    struct strlist write_allow;
    struct strlist connect_allow;
    struct strlist databases_allow;
    struct strlist containers_allow;
    char *engine; /* the socket of the container engine, or NULL */
    char *relay;  /* the directory of the relay to it, or NULL */
    bool offline;
    struct strlist ground;      /* see ground.h */
    struct strlist surveyed;    /* see uncommitted.h */
    struct strlist shown_words; /* these three as in the policy */
    struct strlist shown_operands;
    struct strlist secret_signs;
    struct anchor *anchors;
    size_t anchor_count;

    /* Of `run` alone. */
    bool supervised;
    bool keep_orphans;
    char *temp; /* the job's own TMPDIR, or NULL */
    bool keep_temp;
    bool oom_victim;
    int64_t memory_max;
    int64_t orphan_grace_ms;
    int64_t uid; /* of the job, or SPEC_NOBODY */
    int64_t gid;
    int64_t job;
    int64_t supervisor;

    /* Known once it is attached. */
    int64_t id;
    int64_t slot;
    int64_t cgroup_id; /* 0 in a pinned record, which is written before the cgroup exists */
    char *since;
    int64_t log_file;
    int64_t log_offset;

    /* Needed only on the way to the kernel, and so not pinned. */
    struct policy_tables tables;
    struct spec_mark *marks;
    size_t mark_count;
    struct spec_uncommitted *uncommitted;
    size_t uncommitted_count;
    pid_t *pids;
    size_t pid_count;
    struct strlist bindings;   /* NAME=VALUE, for the launch; they never go to the helper */
    struct strlist unresolved; /* see anchors.h */
};

#define AUTO_SPEC CLEANUP(spec_free)

/* The job's own checkout is the one around the current directory, unless `attach` names some. */
MUST_CHECK int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                                struct error *error);
/* Takes from the policy which arguments an event may show. */
void spec_add_shown(struct spec *spec, const struct policy *policy);
void spec_add_mark(struct spec *spec, enum lg_mark_kind kind, __u64 hash, __u64 value);
void spec_protect_pid(struct spec *spec, pid_t pid);
/* Makes a checkout the job's own, to write in. */
void spec_adopt_checkout(struct spec *spec, const char *root);
void spec_free(struct spec *spec);

/* A name is [A-Za-z0-9][A-Za-z0-9_-]{0,63}. */
MUST_CHECK int spec_check_name(const char *name, struct error *error);

bool spec_rule_on(const struct spec *spec, enum lg_rule rule);
