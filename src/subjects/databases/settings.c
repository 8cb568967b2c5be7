#include "subjects/databases/settings.h"

#include <string.h>

#include "policy/layer.h"
#include "spec/hashes.h"
#include "spec/spec.h"
#include "subjects/databases/abi.h"

static bool is_number(const char *entry)
{
    return !entry[strspn(entry, DIGITS)];
}

static int check_server(const char *entry, struct error *error)
{
    uint64_t port = 0;

    if (is_number(entry) ? parse_number(entry, UINT16_MAX, &port) < 0 || !port
                         : strpbrk(entry, "/*?[: ") != NULL)
        return error_set(error, EINVAL,
                         "expected a port, or a program's exact name, not \"%.200s\"", entry);
    return 0;
}

static __u64 hash_server(const char *entry)
{
    return is_number(entry) ? strtoull(entry, NULL, 10) : hash_whole_name(entry);
}

static int check_socket(const char *entry, struct error *error)
{
    if (strchr(entry, '/'))
        return error_set(error, EINVAL, "expected a glob for a socket's name, with no directory");
    return check_name_glob(entry, error);
}

static int amend_database(struct spec *spec, bool adds, const char *entry, struct error *error)
{
    return spec_amend_exceptions(spec, &databases_allow_setting, RULE_BIT(DATABASE), adds, entry,
                                 error);
}

const struct setting databases_allow_setting = {
    .name = "databases.allow",
    .help = "Globs for the databases that are the job's too. For Redis, as redis:15.",
    .flag = {"allow-database", "GLOB", "let the job change and drop these databases too"},
    .check = check_name_glob,
    .is_exception = true,
    .table = LG_TABLE_DATABASES,
    .status = "allowed.databases",
    .title = "may open the databases",
    .amend = amend_database,
    .opens = "the database of this name on every server, for any change or drop",
    .doubt = "it opens a database that is no test's",
};

const struct setting read_others_setting = {
    .name = "databases.read-others",
    .form = SETTING_BOOL,
    .help = "Let the job read the databases that are not its own.",
    .fallback = "false",
};

const struct setting servers_setting = {
    .name = "databases.servers",
    .help = "The TCP ports, and the programs of listeners, behind which a database may be.",
    .check = check_server,
    .is_exception = true,
    .mark = LG_MARK_DATABASE_SERVER,
    .hash = hash_server,
    .opens = "the job's own databases on a server at this port",
};

const struct setting sockets_setting = {
    .name = "databases.sockets",
    .help = "Globs for the names of the Unix sockets behind which a database may be.",
    .check = check_socket,
    .is_exception = true,
    .table = LG_TABLE_DATABASE_SOCKETS,
};
