#include "subjects/work/settings.h"

#include <string.h>

#include "policy/layer.h"

#define DAYS_MAX 3650
#define SIZE_SCHEMA "{'type': 'string', 'pattern': '^[0-9.]+ ?[KMGTkmgt][Ii]?[Bb]?$'}"

bool keeps_copies(const struct spec *spec)
{
    return !same_string(TEXT_OF(spec, keep), "none");
}

bool keeps_jobs_work(const struct spec *spec)
{
    return same_string(TEXT_OF(spec, keep), "all");
}

bool needs_keepers(const struct spec *spec)
{
    return keeps_copies(spec) || spec_rule_on(spec, LG_RULE_PRECIOUS);
}

uid_t keeper_uid(const struct spec *spec)
{
    return spec->supervised ? spec->uid : spec->caller;
}

static int add_name(const struct policy_layer *layer, const char *text, struct strlist *list,
                    struct error *error)
{
    const char *glob = text + (*text == '!');
    AUTO_FREE char *framed = xasprintf("/%s", glob);

    (void)layer;
    if (strchr("/~$", *glob) || strstr(framed, "/./") || strstr(framed, "/../") ||
        strstr(glob, "**"))
        return error_set(error, EINVAL,
                         "expected a glob for a name, or for a path from the checkout's root, "
                         "such as *.log or tmp/cache, not \"%.200s\"",
                         text);
    strlist_add(list, text);
    return check_name_glob(glob, error);
}

static int set_keep(const struct policy_layer *layer, const char *text, struct strlist *list,
                    struct error *error)
{
    static const char *const choices[] = {"none", "others", "all"};

    (void)layer;
    array_for_each(choice, choices, ARRAY_SIZE(choices))
        if (strcasecmp(text, *choice) == 0) {
            strlist_add(list, *choice);
            return 0;
        }
    return error_set(error, EINVAL, "expected none, others or all, not \"%.100s\"", text);
}

static int set_size(const struct policy_layer *layer, const char *text, struct strlist *list,
                    struct error *error)
{
    int64_t bytes;

    (void)layer;
    if (parse_size(text, &bytes) < 0)
        return error_set(error, EINVAL,
                         "expected a size with its unit, as 512M or 1.5G, not \"%.100s\"", text);
    strlist_push(list, xasprintf("%lld", (long long)bytes));
    return 0;
}

static int check_days(const char *text, struct error *error)
{
    uint64_t days;

    if (parse_number(text, DAYS_MAX, &days) < 0 || !days)
        return error_set(error, EINVAL, "expected a number from 1 to %d, not \"%.100s\"", DAYS_MAX,
                         text);
    return 0;
}

const struct setting rebuilt_setting = {
    .name = "protect.rebuilt",
    .help = "Globs for the files and directories that a tool makes anew, and that need no copy.",
    .add = add_name,
    .is_exception = true,
};

const struct setting precious_setting = {
    .name = "protect.precious",
    .help = "Globs for the files that are read-only to the job, unless git tracks them.",
    .add = add_name,
    .is_exception = true,
};

const struct setting keep_setting = {
    .name = "copies.keep",
    .form = SETTING_TEXT,
    .help = "Whose work in the checkout is copied: that of others, or the job's too.",
    .schema = "{'enum': ['none', 'others', 'all']}",
    .fallback = "none",
    .add = set_keep,
};

const struct setting file_max_setting = {
    .name = "copies.file-max",
    .form = SETTING_TEXT,
    .help = "The largest file that is copied, where the file system has no reflinks.",
    .schema = SIZE_SCHEMA,
    .fallback = "67108864",
    .add = set_size,
    .is_numeric = true,
};

const struct setting checkout_max_setting = {
    .name = "copies.checkout-max",
    .form = SETTING_TEXT,
    .help = "The most that is copied of one checkout, where the file system has no reflinks.",
    .schema = SIZE_SCHEMA,
    .fallback = "1073741824",
    .add = set_size,
    .is_numeric = true,
};

const struct setting days_setting = {
    .name = "copies.days",
    .form = SETTING_TEXT,
    .help = "How many days the versions that a job replaced are kept.",
    .schema = "{'type': 'integer', 'minimum': 1, 'maximum': 3650}",
    .fallback = "14",
    .check = check_days,
    .is_numeric = true,
};

const struct setting surveyed_setting = {.name = "protect.surveyed", .form = SETTING_FACT};
const struct setting kept_trees_setting = {.name = "copies.trees", .form = SETTING_FACT};
const struct setting store_setting = {.name = "copies.store", .form = SETTING_FACT};
const struct setting keeper_address_setting = {.name = "copies.address", .form = SETTING_FACT};
