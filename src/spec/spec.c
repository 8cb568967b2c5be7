#include "spec/spec.h"

#include <string.h>

#include "base/text.h"
#include "policy/paths.h"
#include "spec/activation.h"
#include "spec/anchors.h"
#include "spec/containers.h"
#include "spec/hashes.h"
#include "spec/units.h"
#include "sys/temp.h"

#define RUN_PIDS_MAX 8192

void spec_add_mark(struct spec *spec, enum lg_mark_kind kind, __u64 hash, __u64 value)
{
    *ARRAY_PUSH(spec->marks, spec->mark_count) = (struct spec_mark){kind, hash, value};
}

void spec_protect_pid(struct spec *spec, pid_t pid)
{
    *ARRAY_PUSH(spec->pids, spec->pid_count) = pid;
}

void spec_adopt_checkout(struct spec *spec, const char *root)
{
    strlist_add_once(&spec->own_checkouts, root);
    strlist_add_once(&spec->ground, root);
}

static void add_words(struct strlist *words, const struct strlist *phrases)
{
    strlist_for_each(phrase, phrases) {
        AUTO_FREE char *copy = xstrdup(phrase);

        for (char *rest = copy, *word; (word = strsep(&rest, " "));)
            strlist_add(words, word);
    }
}

void spec_add_shown(struct spec *spec, const struct policy *policy)
{
    strlist_add_all(&spec->shown_words, &policy->shown_words);
    strlist_add_all(&spec->shown_operands, &policy->shown_operands);
    strlist_add_all(&spec->secret_signs, &policy->secret_signs);
    array_for_each(pattern, policy->patterns, policy->pattern_count) {
        if (pattern->interpreter || pattern->rule >= spec->rule_count)
            continue;

        struct strlist *words = &spec->rules[pattern->rule].words;

        add_words(words, &pattern->lists[PATTERN_PROGRAM]);
        add_words(words, &pattern->lists[PATTERN_SUBCOMMAND]);
        add_words(words, &pattern->lists[PATTERN_ARGS]);
        add_words(words, &pattern->lists[PATTERN_WITH]);
    }
}

static void add_text_marks(struct spec *spec, enum lg_mark_kind kind, const struct strlist *texts)
{
    strlist_for_each(text, texts)
        spec_add_mark(spec, kind, hash_text(text, strlen(text)), true);
}

static void add_marks(struct spec *spec, const struct policy *policy)
{
    uint64_t rank = 0;

    strlist_for_each(binding, &policy->bindings) {
        size_t length = strcspn(binding, "=");
        const char *value = binding + length + 1;

        spec_add_mark(spec, LG_MARK_BINDING, hash_text(binding, length),
                      hash_text(value, strlen(value)));
    }
    if (!policy->offline && policy->remote_ports.count) {
        /* It stands for what has no ports, such as ping. */
        spec_add_mark(spec, LG_MARK_CONNECT_OPEN_PORT, 0, true);
        strlist_for_each(port, &policy->remote_ports)
            spec_add_mark(spec, LG_MARK_CONNECT_OPEN_PORT, strtoull(port, NULL, 10), true);
    }
    strlist_for_each(port, &policy->shared_ports)
        spec_add_mark(spec, LG_MARK_SHARED_PORT, strtoull(port, NULL, 10), true);
    if (spec_rule_on(spec, LG_RULE_KEYRING)) {
        add_text_marks(spec, LG_MARK_KEYRING_OBJECT, &policy->keyring_objects);
        add_text_marks(spec, LG_MARK_KEYRING_REQUEST, &policy->keyring_requests);
        add_text_marks(spec, LG_MARK_KEYRING_ALLOWED, &policy->keyring_allow);
    }
    strlist_for_each(name, &policy->label_variables)
        spec_add_mark(spec, LG_MARK_LABEL_VARIABLE, hash_text(name, strlen(name)), ++rank);
    strlist_for_each(pair, &policy->label_operands)
        spec_add_mark(spec, LG_MARK_LABEL_SCRIPT, hash_text(pair, strcspn(pair, "=")),
                      strtoull(strchr(pair, '=') + 1, NULL, 10));
    strlist_for_each(program, &policy->deputy_programs)
        spec_add_mark(spec, LG_MARK_DEPUTY_PROGRAM, hash_name(program, strlen(program)), true);
    strlist_for_each(socket, &policy->deputy_sockets)
        if (*socket == '@')
            spec_add_mark(spec, LG_MARK_DEPUTY_ADDRESS, hash_name(socket + 1, strlen(socket + 1)),
                          true);
}

static int add_checkouts(struct spec *spec, const struct policy *policy, struct error *error)
{
    strlist_for_each(path, &policy->checkouts) {
        AUTO_FREE char *root = NULL;
        int r = policy_checkout_root(path, &root, error);

        if (r < 0 || !root)
            return r < 0 ? r : error_set(error, ENOENT, "%s is not in a git checkout", path);
        strlist_add_once(&spec->checkouts, root);
        if (!spec->supervised)
            spec_adopt_checkout(spec, root);
    }
    return 0;
}

/* `attach` looks at the current directory only for what nobody has named. */
static int find_start(struct spec *spec, const struct policy *policy, struct error *error)
{
    AUTO_FREE char *directory = NULL;
    AUTO_FREE char *root = NULL;

    if (!spec->supervised && policy->checkouts.count)
        return 0;

    int r = policy_current_directory(&directory, error);
    bool needs_checkout = !spec->supervised && policy->names_writable;

    if (r == 0 && needs_checkout)
        r = policy_checkout_root(directory, &root, error);
    if (r == 0 && (root || !needs_checkout))
        spec->directory = TAKE(directory);
    return r;
}

/* An audit changes nothing for the job. */
static void set_launch(struct spec *spec, const struct policy *policy)
{
    if (spec->audit)
        return;
    spec->oom_victim = policy->oom_victim;
    spec->memory_max = policy->memory_max;
    spec->temp = policy->private_temp ? temp_choose() : NULL;
    if (spec->temp)
        strlist_add(&spec->write_allow, spec->temp);
}

int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                     struct error *error)
{
    *spec = (struct spec){
        .policy_file = policy->file ? xstrdup(policy->file) : NULL,
        .profile = policy->profile ? xstrdup(policy->profile) : NULL,
        .caller = geteuid(),
        .home = policy->home ? realpath(policy->home, NULL) : NULL,
        .offline = policy->offline,
        .audit = policy->audit,
        .engages_env = policy->session_env.count || policy->bindings.count,
        .pids_max = policy->pids_max >= 0 ? policy->pids_max : supervised * RUN_PIDS_MAX,
        .builtin_rules = LG_BUILTIN_RULES,
        .supervised = supervised,
        .orphan_grace_ms = policy->orphan_grace_ms,
        .uid = SPEC_NOBODY,
        .gid = SPEC_NOBODY,
    };
    array_for_each(rule, policy->rules, policy->rule_count)
        *ARRAY_PUSH(spec->rules, spec->rule_count) =
            (struct spec_rule){xstrdup(rule->id),
                               xstrdup(rule->because ? rule->because : ""),
                               rule->waivable,
                               rule->state,
                               {0}};
    for (size_t i = 0; i < policy->pid_count; i++)
        spec_protect_pid(spec, policy->pids[i]);
    strlist_for_each(unit, &policy->units)
        units_add(&spec->units, unit);
    strlist_add_all(&spec->inherited, &policy->inherited);
    strlist_add_all(&spec->paths, &policy->paths);
    strlist_add_all(&spec->policy_files, &policy->files);
    strlist_add_all(&spec->git_writable, &policy->git_writable);
    strlist_add_all(&spec->deputy_sockets, &policy->deputy_sockets);
    strlist_add_all(&spec->bindings, &policy->bindings);
    strlist_add_all(&spec->write_allow, &policy->write_allow);
    strlist_add_all(&spec->connect_allow, &policy->connect_allow);
    strlist_add_all(&spec->databases_allow, &policy->databases_allow);
    strlist_add_all(&spec->containers_allow, &policy->containers_allow);
    spec_add_shown(spec, policy);
    add_marks(spec, policy);
    /* With the rule off, git may do more, not less. */
    if (policy->rules[LG_RULE_IRREVERSIBLE].state != RULE_UNUSED)
        spec_add_mark(spec, LG_MARK_GIT_UNDO, 0, true);
    if (supervised)
        set_launch(spec, policy);

    int r = policy_compile(policy, &spec->tables, error);

    if (r == 0)
        activation_survey(spec);
    if (r == 0)
        r = containers_survey(spec, error);
    if (r == 0)
        r = add_checkouts(spec, policy, error);
    if (r == 0)
        r = find_start(spec, policy, error);
    if (r < 0)
        return r;
    anchors_reset(spec);
    if (spec->directory)
        anchors_start_in(spec, spec->directory, policy->own_checkout);
    return 0;
}

int spec_check_name(const char *name, struct error *error)
{
    if (strspn(name, ALNUM) && !name[strspn(name, ALNUM "_-")] && strlen(name) <= LG_NAME_MAX)
        return 0;
    return error_set(error, EINVAL,
                     "\"%.100s\" is not a guard's name: use up to %d letters, digits, - and _, "
                     "starting with a letter or a digit",
                     name, LG_NAME_MAX);
}

bool spec_rule_on(const struct spec *spec, enum lg_rule rule)
{
    return rule < spec->builtin_rules && spec->rules[rule].state == RULE_ON;
}
