/* All that there is to know of a guard, from its policy to its place in the kernel. */
#pragma once

#include "layout.h"
#include "match/words.h"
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
    int64_t flags; /* enum lg_anchor */
    char *path;    /* for events to name */
};

struct spec_mark {
    __u64 kind; /* enum lg_mark_kind */
    __u64 hash;
    __u64 value;
};

struct spec_table {
    int64_t number; /* enum lg_table */
    struct policy_table table;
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
    int64_t pids_max;
    struct spec_rule *rules; /* by number */
    size_t rule_count;

    struct values values;
    struct strlist own_checkouts; /* a protected path above one does not cover it */
    struct anchor *anchors;
    size_t anchor_count;

    /* Of `run` alone. */
    bool supervised;
    bool keep_orphans;
    char *temp; /* the job's own TMPDIR, or NULL */
    bool keep_temp;
    int64_t memory_max;
    int64_t orphan_grace_ms;
    int64_t uid; /* of the job, or SPEC_NOBODY */
    int64_t gid;
    int64_t job;
    int64_t supervisor;
    int64_t member;  /* the uid for which the service makes it, or 0 */
    bool has_engine; /* that may use root's container engine. It never leaves the service */

    /* Known once it is attached. */
    int64_t id;
    int64_t slot;
    int64_t cgroup_id; /* 0 in a pinned record, which is written before the cgroup exists */
    char *since;
    int64_t log_file;
    int64_t log_offset;

    /* Needed only on the way to the kernel, and so not pinned. */
    struct spec_table *tables;
    size_t table_count;
    struct spec_mark *marks;
    size_t mark_count;
    pid_t *pids;
    size_t pid_count;
    struct strlist variables;  /* NAME=VALUE, for the launch; they never go to the helper */
    struct strlist unresolved; /* see anchors.h */
};

#define AUTO_SPEC CLEANUP(spec_free)

void spec_add_mark(struct spec *spec, __u32 kind, __u64 hash, __u64 value);
/* The spec then owns the words. */
void spec_add_table(struct spec *spec, int number, struct policy_table table);
/* An empty one if there is none. */
struct policy_table spec_table(const struct spec *spec, int number);
void spec_protect_pid(struct spec *spec, pid_t pid);
void spec_free(struct spec *spec);

/* A name is [A-Za-z0-9][A-Za-z0-9_-]{0,63}. */
MUST_CHECK int spec_check_name(const char *name, struct error *error);

bool spec_rule_on(const struct spec *spec, enum lg_rule rule);
/* A bit for each built-in rule. */
__u32 spec_rules_on(const struct spec *spec);

/* For an amendment: naming something to protect turns its rule on, but cannot undo an --allow. */
MUST_CHECK int spec_turn_on(struct spec *spec, enum lg_rule rule, struct error *error);
/* Adds or removes an entry of a list of exceptions to these rules, which are RULE_BIT()s. */
MUST_CHECK int spec_amend_exceptions(struct spec *spec, const struct setting *setting, __u32 rules,
                                     bool adds, const char *entry, struct error *error);
/* Its failure, if the item is not there to take away. */
MUST_CHECK int spec_lacks(const struct spec *spec, const char *item, struct error *error);
