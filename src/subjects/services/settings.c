#include "subjects/services/settings.h"

#include <limits.h>
#include <string.h>
#include <sys/un.h>

#include "event.h"
#include "layout.h"
#include "policy/layer.h"
#include "policy/paths.h"
#include "spec/hashes.h"
#include "subjects/services/abi.h"
#include "subjects/services/units.h"

#define SOCKET_PATH_MAX sizeof(((struct sockaddr_un *)NULL)->sun_path)

static int add_unit(const struct policy_layer *layer, const char *name, struct strlist *list,
                    struct error *error)
{
    char *unit;
    int result = units_full_name(name, &unit, error);

    (void)layer;
    if (result == 0)
        strlist_push(list, unit);
    return result;
}

static int add_deputy_socket(const struct policy_layer *layer, const char *text,
                             struct strlist *list, struct error *error)
{
    char *path = NULL;

    if (!strchr("@/~.", text[0]) && (strchr(text, ':') || !text[strspn(text, "0123456789.")]))
        return error_set(error, EINVAL,
                         "\"%.200s\" is an address, and this rule knows only Unix sockets: give "
                         "a path, or @NAME",
                         text);
    if (text[0] != '@') {
        int result = policy_path(text, layer->dir, layer->owner->home, &path, error);

        if (result < 0)
            return result;
    } else if (!text[1] || strlen(text) > SOCKET_PATH_MAX) {
        return error_set(error, EINVAL, "\"%.200s\" is not the name of an abstract socket", text);
    }
    strlist_push(list, path ?: xstrdup(text));
    return 0;
}

/* In a unit's name a backslash is itself, as in "a\x2db.mount". */
static char *glob_of_unit(const char *unit)
{
    return with_backslashes(unit, "\\");
}

static int amend_unit(struct spec *spec, bool protects, const char *unit, struct error *error)
{
    if (protects)
        units_add(VALUES(spec, units), unit);
    return protects || units_remove(VALUES(spec, units), unit) ? 0 : spec_lacks(spec, unit, error);
}

static int check_program(const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "/*?") || strlen(name) > NAME_MAX)
        return error_set(error, EINVAL, "expected a program's exact name, not \"%.300s\"", name);
    return 0;
}

static int check_object_path(const char *path, struct error *error)
{
    if (*path != '/' || ends_with(path, "/") || path[strspn(path, ALNUM "_/")])
        return error_set(error, EINVAL, "\"%.200s\" is not the path of a D-Bus object", path);
    return 0;
}

static int check_operation(const char *name, struct error *error)
{
    if (!*name || name[strspn(name, ALNUM "_ ")] || strlen(name) >= LG_BUS_TEXT_BYTES - 1)
        return error_set(error, EINVAL,
                         "expected the exact name of a method or a request, such as CreateItem or "
                         "ADD_IDENTITY, not \"%.200s\"",
                         name);
    return 0;
}

static int check_request(const char *name, struct error *error)
{
    if (name[strspn(name, UPPER_CASE DIGITS "_ ")])
        return error_set(error, EINVAL, "expected a request's name in upper case, not \"%.200s\"",
                         name);
    return check_operation(name, error);
}

const struct setting units_setting = {
    .name = "protect.units",
    .help = "systemd units whose processes no signal may reach.",
    .flag = {"protect-unit", "UNIT",
             "let nothing signal or stop this systemd unit; it may be a glob"},
    .add = add_unit,
    .table = LG_TABLE_UNITS,
    .glob_of = glob_of_unit,
    .status = "protected.units",
    .title = "protected units",
    .amend = amend_unit,
};

const struct setting deputy_programs_setting = {
    .name = "deputy.programs",
    .help = "Exact names of servers outside the job that it may not talk to.",
    .check = check_program,
    .turns_on = RULE_BIT(DEPUTY),
    .mark = LG_MARK_DEPUTY_PROGRAM,
    .hash = hash_whole_name,
};

const struct setting deputy_sockets_setting = {
    .name = "deputy.sockets",
    .help = "The socket paths of such servers, or @NAME for an abstract socket.",
    .add = add_deputy_socket,
    .turns_on = RULE_BIT(DEPUTY),
};

const struct setting keyring_objects_setting = {
    .name = "keyring.objects",
    .help = "The D-Bus objects of keyrings, with all below them.",
    .check = check_object_path,
    .is_exception = true,
    .mark = LG_MARK_KEYRING_OBJECT,
};

const struct setting keyring_requests_setting = {
    .name = "keyring.requests",
    .help = "The requests that change an SSH or GnuPG agent.",
    .check = check_request,
    .is_exception = true,
    .mark = LG_MARK_KEYRING_REQUEST,
};

const struct setting keyring_allow_setting = {
    .name = "keyring.allow",
    .help = "The methods of a keyring, and the requests to an agent, that pass.",
    .check = check_operation,
    .is_exception = true,
    .mark = LG_MARK_KEYRING_ALLOWED,
    .opens = "every secret and key to this request",
    .doubt = "it changes keys that the job did not make",
};

const struct setting keyring_savers_setting = {
    .name = "keyring.savers",
    .help = "Programs that only try to save what they have used. Their refusal is no denial.",
    .is_exception = true,
    .mark = LG_MARK_KEYRING_SAVER,
    .hash = hash_whole_name,
};
