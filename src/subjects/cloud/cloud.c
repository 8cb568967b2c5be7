#include "subjects/cloud/cloud.h"

#include <string.h>

#include "policy/setting.h"
#include "spec/hashes.h"
#include "subjects/cloud/abi.h"

static int check_directory_name(const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "/*?["))
        return error_set(error, EINVAL, "expected a directory's exact name, not \"%.200s\"", name);
    return 0;
}

static const struct setting installed_setting = {
    .name = "cloud.installed",
    .help = "Names of directories below which a program is the real one, and no stand-in.",
    .check = check_directory_name,
    .is_exception = true,
    .mark = LG_MARK_INSTALLED_NAME,
    .hash = hash_whole_name,
};

const struct subject cloud_subject = {.settings = LIST_OF(setting, &installed_setting)};
