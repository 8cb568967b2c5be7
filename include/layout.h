/* The maps that the kernel and the loader share. */
#pragma once

#include "hash.h"
#include "integers.h"
#include "places.h"
#include "rules.h"

/* Release 0.1.0 takes the maps of any build with its own "v1" for ones that it can read. */
#define LG_LAYOUT "v2"

#define LG_GUARDS_MAX 512
#define LG_NESTING_MAX 8
#define LG_TASKS_MAX 32768
#define LG_PROTECTED_PIDS_MAX 32768
#define LG_MARKS_MAX 65536
#define LG_PAGES_MAX 32768
#define LG_TABLES_MAX 128
#define LG_COPIES_MAX 8
#define LG_NAME_MAX 64
#define LG_UNIT_NAME_MAX 255

/* What every hook answers to the loader's own test process. */
#define LG_PROOF_ERRNO 125

/* A guard's id is a serial number above its slot, so an id never names a later guard. */
static inline __u32 lg_slot_of(__u32 id)
{
    return id % LG_GUARDS_MAX;
}

enum lg_action {
    LG_DENIED,
    LG_AUDITED,
    LG_WAIVED,
    LG_NOTED, /* no rule objects, but someone will want to know who did it */
    LG_ACTIONS,
};

enum lg_guard_flag {
    LG_GUARD_AUDIT = 1 << 0,
    LG_GUARD_ENV = 1 << 1,      /* the policy engages session variables */
    LG_GUARD_UNITS = 1 << 2,    /* some unit is protected */
    LG_GUARD_SHELTERS = 1 << 3, /* something protected may live inside the job */
    LG_GUARD_ENGINE = 1 << 4,   /* its member may use root's container engine */
};

enum lg_phase {
    LG_FREE,
    LG_FILLING,
    LG_LIVE,
    LG_ENDING,
};

/* What has become of a guard's events on the way to its log. */
struct lg_tally {
    __u64 taken;       /* from the ring */
    __u64 last_number; /* of the last one taken */
    __u64 unwritten;   /* taken, but the log had no room */
    __u64 lost_logged; /* losses that the log has reported */
};

/* An append to the log, noted before the write so that a crash can be settled. */
struct lg_journal {
    __u64 pending;
    __u64 log_size;
    __u64 length;
    struct lg_tally after;
};

/* The loader's part of a guard. The kernel reads only `tally.taken`. */
struct lg_ledger {
    __u32 id;
    __u32 phase;
    __u32 supervised; /* `run` made the cgroup */
    struct lg_tally tally;
    struct lg_journal journal;
    char name[LG_NAME_MAX + 8];
};

/* The maps that all guards fill. One member of the service may take a quarter of each. */
enum lg_stock {
    LG_STOCK_PIDS,
    LG_STOCK_MARKS,
    LG_STOCK_PAGES,
    LG_STOCKS,
};

#define LG_MEMBER_SHARE(limit) ((limit) / 4)

struct lg_guard {
    __u32 id; /* 0 unless enforcing. First in every layout, so that any build can clear it. */
    __u32 flags;
    __u32 rules_on; /* a bit for each enum lg_rule */
    __u32 rule_count;
    __u64 cgroup;
    __u64 newest_protected; /* no protected PID started later */
    __s64 tasks;            /* allocated and not yet freed */
    __s64 pids_max;
    __u64 pids_reported_at;
    __u64 counts[LG_ACTIONS];
    __u64 events; /* numbered so far; each is then queued or lost */
    __u64 queued;
    __u64 lost;
    struct lg_ledger ledger;
    __u64 place_generation; /* rises after a change to what a directory hands down */
    __u32 amendments;
    __u32 member;          /* the user for whom the service made it, or 0 if root did */
    __u32 held[LG_STOCKS]; /* counted only for a member */
};

struct lg_shared {
    __u32 tasks_overflowed; /* from then on, a task without an entry is judged by its cgroup */
    __u32 scope_serial;
    __u32 guard_serial;
    __u32 attaching; /* a new guard has yet to adopt the tasks of its cgroup */
    __u32 uses_lsm;
    __u32 copies;
    __u8 filter[LG_FILTER_SLOTS];
    __u32 loaded_rules; /* those whose own hooks are loaded */
    __u32 hooked_rules; /* and attached */
};

/* Bits 1 to 23 are for what git is about. */
enum lg_task_flag {
    LG_TASK_PROOF = 1 << 0,
    LG_TASK_CONTAINED = 1 << 24, /* it runs in a container of the job */
};

/* A child has its parent's, and an exec changes them. */
enum lg_role {
    LG_ROLE_FETCHES = 1 << 0,
    LG_ROLE_HANDS_ON = 1 << 1, /* what it starts fetches too */
    LG_ROLE_TESTS = 1 << 2,    /* it is a test runner, or lies below one */
    LG_ROLES = 0xf,
    LG_ROLE_BITS = 4,
};

struct lg_task {
    __u32 guards[LG_NESTING_MAX]; /* filled from the front; may hold guards that have ended */
    union {
        __u64 annex;     /* a cgroup outside the job that was made for this task */
        __u64 container; /* its key, for LG_TASK_CONTAINED */
    };
    __u32 scope;
    __u32 flags;
    __u32 roles; /* LG_ROLE_BITS for each of `guards` */
    __u32 padding;
};

/* One row of the census for each live thread. */
struct lg_census_row {
    __u32 local_pid; /* of the process, in the reader's PID namespace */
    __u32 tgid;
    __u64 start_time;
    __u32 guards[LG_NESTING_MAX];
    __u32 unlisted; /* a guard of its cgroup found no room in `guards` */
    __u32 is_contained;
};

struct lg_pid_key {
    __u32 guard;
    __u32 tgid;
    __u64 start_time;
};

/* Subjects have more: see subjects/table.h. */
enum lg_mark_kind {
    LG_MARK_CGROUP,         /* guard 0; cgroup id -> guard id */
    LG_MARK_ANCHOR,         /* place -> enum lg_anchor, with the filter slot above */
    LG_MARK_NAMES_TABLE,    /* the enum lg_table of a list -> the one that holds it now */
    LG_MARK_RETRACTED,      /* an event's number -> true, from the hooks to the drain */
    LG_MARK_LABEL_VARIABLE, /* text of the name -> its rank */
    LG_MARK_LABEL_SCRIPT,   /* text of the name -> the operand that is the label */
};

struct lg_mark_key {
    __u32 guard;
    __u32 kind;
    __u64 hash;
};

/* A table is kept as pages that each fit one 4 KiB allocation. */
#define LG_PAGE_WORDS 1000

struct lg_page_key {
    __u32 guard;
    __u16 table;
    __u16 page;
};

struct lg_page {
    __u32 words[LG_PAGE_WORDS];
};

/* A row of LG_TABLE_RULES. */
struct lg_rule_row {
    __u32 id_hash[2];
    __u32 waivable;
    char id[LG_RULE_ID_MAX + 1];
};
