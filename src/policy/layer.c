#include "policy/layer.h"

#include <search.h>
#include <string.h>

#include "policy/glob.h"
#include "policy/paths.h"
#include "policy/reader.h"
#include "subjects/subject.h"

static int add_expanded(const struct policy_layer *layer, const char *text, const char *home,
                        bool takes_globs, struct strlist *list, struct error *error)
{
    AUTO_FREE char *path = NULL;
    int result = policy_path(text, layer->dir, home, &path, error);

    if (result < 0)
        return result;

    bool has_stray_glob = strchr(text, '*') && !takes_globs;

    if (!layer->is_profile && (text[0] == '$' || has_stray_glob) && access(path, F_OK) < 0)
        return error_set(error, EINVAL,
                         "%.200s: variables and globs are not expanded in a path, but for a "
                         "leading ${NAME}",
                         text);
    strlist_push(list, TAKE(path));
    return 0;
}

/* A changed HOME, or --user, must not leave the real files out: "~" stands for each home. */
int layer_add_path(const struct policy_layer *layer, const char *typed, bool takes_globs,
                   struct strlist *list, struct error *error)
{
    AUTO_FREE char *text = policy_expand(typed, layer->owner->uid);

    if (!text && !layer->is_profile)
        return error_set(error, EINVAL,
                         "%.200s: the variable holds no absolute path; give a default, as in "
                         "${NAME:-~/dir}",
                         typed);

    int result = text ? add_expanded(layer, text, layer->owner->home, takes_globs, list, error) : 0;

    strlist_for_each(home, &layer->owner->other_homes)
        if (result == 0 && text && *text == '~')
            result = add_expanded(layer, text, home, takes_globs, list, error);
    return result;
}

int check_name_glob(const char *glob, struct error *error)
{
    return *glob ? glob_check(glob, error) : error_set(error, EINVAL, "a name is empty");
}

int layer_apply(const struct policy_layer *layer, const struct setting *setting, const char *value,
                struct error *error)
{
    struct strlist *list = values_of(&layer->policy->values, setting);
    bool is_true = false;
    int result = setting->check ? setting->check(value, error) : 0;

    if (result == 0 && setting->form == SETTING_BOOL) {
        result = parse_bool(value, &is_true, error);
        value = is_true ? "true" : "false";
    }
    if (result < 0)
        return result;
    if (setting_is_single(setting))
        strlist_free(list);
    if (setting->add)
        result = setting->add(layer, value, list, error);
    else
        strlist_add(list, value);
    for (int rule = 0; result == 0 && rule < LG_BUILTIN_RULES; rule++)
        if (setting->turns_on & 1U << rule && (is_true || setting->form != SETTING_BOOL))
            layer->policy->rules[rule].state = RULE_ON;
    return result;
}

static int compare_names(const void *a, const void *b)
{
    size_t length = strcspn(a, "=");

    return strncmp(a, b, length + 1);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_key(void *key)
{
    (void)key;
}

/* Keeps the last of the items that compare as equal. */
static void drop_repeats(struct strlist *list, int (*compare)(const void *, const void *))
{
    struct strlist kept = {0};
    void *seen = NULL;

    for (size_t i = list->count; i-- > 0;)
        must_exist(tsearch(list->items[i], &seen, compare));
    strlist_for_each(item, list)
        if (*(char **)must_exist(tfind(item, &seen, compare)) == item)
            strlist_add(&kept, item);
    tdestroy(seen, keep_key);
    strlist_free(list);
    *list = kept;
}

void policy_finish(struct policy *policy)
{
    SUBJECTS_TELL(finish_policy, policy);
    for_each_setting(setting) if (!setting->keeps_repeats)
        drop_repeats(values_of(&policy->values, setting),
                     setting->form == SETTING_PAIRS ? compare_names : compare_texts);
}
