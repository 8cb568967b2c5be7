#include "subjects/cgroups/cgroups.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "kernel/vocabulary.h"
#include "policy/layer.h"
#include "spec/hashes.h"
#include "subjects/cgroups/abi.h"
#include "subjects/cgroups/events.h"
#include "subjects/cgroups/strangers.h"

#define PID_LIMIT 4194304 /* the kernel's PID_MAX_LIMIT */
#define RUN_PIDS_MAX 8192
#define MEMORY_MIN (1 << 20)

static int set_pids_max(const struct policy_layer *layer, const char *text, struct strlist *list,
                        struct error *error)
{
    uint64_t limit = 0;

    if (strcasecmp(text, "max") != 0 && parse_number(text, PID_LIMIT, &limit) < 0)
        return error_set(error, EINVAL,
                         "expected a number up to %d, or 0 for no limit, not \"%.100s\"", PID_LIMIT,
                         text);
    (void)layer;
    strlist_push(list, xasprintf("%llu", (unsigned long long)limit));
    return 0;
}

static int set_memory_max(const struct policy_layer *layer, const char *text, struct strlist *list,
                          struct error *error)
{
    int64_t bytes = 0;

    (void)layer;
    if (strcasecmp(text, "max") == 0)
        return 0;
    if (parse_size(text, &bytes) < 0 || bytes < MEMORY_MIN)
        return error_set(
            error, EINVAL,
            "expected max, or a size of at least 1M with its unit, as 512M or 1.5G, not \"%.100s\"",
            text);
    strlist_push(list, xasprintf("%lld", (long long)bytes));
    return 0;
}

static const struct setting pids_max_setting = {
    .name = "pids-max",
    .form = SETTING_TEXT,
    .help = "The most processes and threads in the job; 0 for no limit.",
    .schema =
        "{'anyOf': [{'type': 'integer', 'minimum': 0, 'maximum': 4194304}, {'const': 'max'}]}",
    .flag = {"pids-max", "N", "limit the job's processes and threads; 0 for no limit"},
    .add = set_pids_max,
    .is_numeric = true,
};

const struct setting memory_max_setting = {
    .name = "memory-max",
    .form = SETTING_TEXT,
    .help = "Under `run`, the most memory that the job may use, with its unit; max for no limit.",
    .schema = "{'type': 'string', 'pattern': '^([0-9.]+ ?[KMGTkmgt][Ii]?[Bb]?|max)$'}",
    .flag = {"memory-max", "SIZE", "limit the job's memory, as in 2G; for `run` only"},
    .add = set_memory_max,
    .is_numeric = true,
};

static const struct setting oom_victim_setting = {
    .name = "oom-victim",
    .form = SETTING_BOOL,
    .help = "Under `run`, make the job the kernel's first choice when memory runs out.",
    .fallback = "false",
};

static bool is_idle(const struct policy *policy, size_t rule)
{
    return rule == LG_RULE_PIDS_MAX && TEXT_OF(policy, pids_max) && !NUMBER_OF(policy, pids_max);
}

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    spec->pids_max =
        TEXT_OF(policy, pids_max) ? NUMBER_OF(policy, pids_max) : spec->supervised * RUN_PIDS_MAX;
    /* An audit changes nothing for the job. */
    if (spec->supervised && !spec->audit)
        spec->memory_max = NUMBER_OF(policy, memory_max);
    return 0;
}

static void add_vocabulary(struct marks *marks)
{
    static const struct word_list files[] = {
        /* Writing to these changes only what the same descriptor reads. */
        {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_HARMLESS,
         "cpu.pressure io.pressure irq.pressure memory.pressure memory.peak memory.swap.peak"},
        {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_MEMBERS, "cgroup.procs cgroup.threads"},
        {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_SUBTREE, "cgroup.subtree_control"},
        {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_STOPS, "cgroup.kill cgroup.freeze"},
    };

    vocabulary_add(marks, files, ARRAY_SIZE(files), hash_name);
}

/* As the job's user: a value that root sets is one that the job could not lower again. */
static int volunteer_for_oom(struct error *error)
{
    prctl(PR_SET_DUMPABLE, 1);

    int r = file_write_at(AT_FDCWD, "/proc/self/oom_score_adj", "1000");

    return r < 0 ? error_set(error, r, "cannot set the job's oom_score_adj: %s", strerror(-r)) : 0;
}

static int launch(const struct spec *spec, struct error *error)
{
    return IS_SET(spec, oom_victim) && !spec->audit ? volunteer_for_oom(error) : 0;
}

const struct subject cgroups_subject = {
    .settings = LIST_OF(setting, &pids_max_setting, &memory_max_setting, &oom_victim_setting),
    .kinds = LIST_OF(event_kind, &cgroup_file_kind, &pids_kind),
    .is_idle = is_idle,
    .survey = survey,
    .add_vocabulary = add_vocabulary,
    .tidy = strangers_put_back,
    .launch = launch,
    .advise = cgroups_advise,
    .describe = cgroups_describe,
};
