#include "spec/survey.h"

#include <string.h>

#include "policy/core_settings.h"
#include "policy/names.h"
#include "policy/paths.h"
#include "spec/anchors.h"
#include "spec/hashes.h"

static void add_labels(struct spec *spec)
{
    uint64_t rank = 0;

    strlist_for_each(name, VALUES(spec, label_variables))
        spec_add_mark(spec, LG_MARK_LABEL_VARIABLE, hash_text(name, strlen(name)), ++rank);
    strlist_for_each(pair, VALUES(spec, label_operands))
        spec_add_mark(spec, LG_MARK_LABEL_SCRIPT, hash_text(pair, strcspn(pair, "=")),
                      strtoull(strchr(pair, '=') + 1, NULL, 10));
}

static void take_setting(struct spec *spec, const struct setting *setting,
                         const struct strlist *entries)
{
    if (!setting->is_secret)
        strlist_add_all(values_of(&spec->values, setting), entries);
    strlist_for_each(entry, entries)
        if (setting->mark)
            spec_add_mark(spec, setting->mark,
                          setting->hash ? setting->hash(entry) : hash_text(entry, strlen(entry)),
                          true);
}

/* `attach` looks at the current directory only for what nobody has named. */
static int find_start(struct spec *spec, const struct policy *policy, struct error *error)
{
    AUTO_FREE char *directory = NULL;
    AUTO_FREE char *root = NULL;

    if (!spec->supervised && policy->names_checkout)
        return 0;

    int r = policy_current_directory(&directory, error);
    bool needs_checkout = !spec->supervised && policy->names_writable;

    if (r == 0 && needs_checkout)
        r = policy_checkout_root(directory, &root, error);
    if (r == 0 && (root || !needs_checkout))
        spec->directory = TAKE(directory);
    return r;
}

int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                     struct error *error)
{
    *spec = (struct spec){
        .policy_file = policy->file ? xstrdup(policy->file) : NULL,
        .profile = policy->profile ? xstrdup(policy->profile) : NULL,
        .caller = geteuid(),
        .home = policy->home ? realpath(policy->home, NULL) : NULL,
        .audit = policy->audit,
        .supervised = supervised,
        .uid = SPEC_NOBODY,
        .gid = SPEC_NOBODY,
    };
    array_for_each(rule, policy->rules, policy->rule_count)
        *ARRAY_PUSH(spec->rules, spec->rule_count) = (struct spec_rule){
            xstrdup(rule->id), xstrdup(rule->because ?: ""), rule->waivable, rule->state, {0}};
    strlist_add_all(&spec->inherited, &policy->inherited);
    for_each_setting(setting) take_setting(spec, setting, values_of(&policy->values, setting));
    add_labels(spec);

    int r = policy_check(policy, error);

    if (r == 0)
        r = find_start(spec, policy, error);
    if (r == 0)
        r = SUBJECTS_ASK(survey, spec, policy, error);
    if (r == 0)
        anchors_queue_all(spec);
    return r;
}
