#include "subjects/network/activation.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/settings.h"
#include "sys/command.h"
#include "sys/errand.h"

#define SYSTEM_MANAGER "/run/systemd/private"
#define USER_MANAGERS "/run/user/*/systemd/private"
#define PATIENCE_MS 30000

struct question {
    const struct strlist *programs;
    const char *runtime; /* the directory of a user's manager, or NULL for the system's */
};

/* Gives a string for each unit, in their order, with a line for each property. */
static int show(const struct question *question, const char *properties,
                const struct strlist *units, struct strlist *shown, struct error *error)
{
    AUTO_STRLIST struct strlist argv = {0};
    AUTO_FREE char *runtime = xasprintf("XDG_RUNTIME_DIR=%s", question->runtime ?: "");
    AUTO_TEXT struct text output = {0};

    strlist_add(&argv, "systemctl");
    strlist_add(&argv, question->runtime ? "--user" : "--system");
    strlist_push(&argv, xasprintf("--property=%s", properties));
    strlist_add(&argv, "show");
    strlist_add(&argv, "--");
    strlist_add_all(&argv, units);

    int r = command_capture(
        (struct launch){.argv = argv.items, .variables = (char *[]){runtime, NULL}}, &output);

    if (r < 0)
        return error_set(error, r, "cannot run systemctl: %s", strerror(-r));
    if (r != 0)
        return error_set(error, EIO, "`systemctl show` failed");
    for (char *gap = output.data; gap && (gap = strstr(gap, "\n\n")); gap += 2)
        gap[1] = '\0';
    strlist_split(shown, output.data, output.length);
    return 0;
}

/* `key` ends with its "=". */
static void property_values(const char *unit, const char *key, struct strlist *values)
{
    AUTO_FREE char *lines = xstrdup(unit);

    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, key) && line[strlen(key)])
            strlist_add(values, line + strlen(key));
}

/* NULL if the socket starts none. With Accept=yes, each client gets an instance of a template. */
static char *service_of(const char *socket)
{
    AUTO_STRLIST struct strlist names = {0};
    bool accepts = strstr(socket, "Accept=yes\n");

    property_values(socket, accepts ? "Id=" : "Triggers=", &names);
    if (!names.count)
        return NULL;

    const char *name = names.items[0];
    int stem = (int)(strchr(name, '@') ? strcspn(name, "@") : strlen(name) - strlen(".socket"));

    return accepts ? xasprintf("%.*s@any.service", stem, name) : xstrndup(name, strcspn(name, " "));
}

static bool is_one_of(const char *path, const struct strlist *programs)
{
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat status;

    return real && stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_mode & S_IXUSR &&
           (strlist_has(programs, basename(path)) || strlist_has(programs, basename(real)));
}

/* A command is shown as "{ path=FILE ; argv[]=WORD... ; ...". A wrapper has the server as a word.
 */
static bool starts_one_of(const char *service, const struct strlist *programs)
{
    AUTO_STRLIST struct strlist commands = {0};

    property_values(service, "ExecStart=", &commands);
    strlist_for_each(command, &commands)
        for (char *rest = command, *word; (word = strsep(&rest, " "));) {
            const char *path = starts_with(word, "path=") ? word + strlen("path=") : word;

            if (*path == '/' ? is_one_of(path, programs)
                             : path != word && strlist_has(programs, path))
                return true;
        }
    return false;
}

static void add_addresses(const char *socket, struct text *reply)
{
    AUTO_STRLIST struct strlist addresses = {0};

    property_values(socket, "Listen=", &addresses);
    strlist_for_each(address, &addresses) {
        if (!ends_with(address, " (Stream)"))
            continue;
        *strrchr(address, ' ') = '\0';
        if (starts_with(address, "[::]:") || starts_with(address, "0.0.0.0:"))
            text_add(reply, strrchr(address, ':') + 1);
        else
            text_push(reply, with_backslashes(address, strchr("/@", *address) ? "*?[\\" : ""));
        text_add_bytes(reply, "", 1);
    }
}

/* Replies with entries for connect.allow. */
static int ask_manager(void *context, struct text *reply, struct error *error)
{
    const struct question *question = context;
    AUTO_STRLIST struct strlist sockets = {0};
    AUTO_STRLIST struct strlist names = {0};
    AUTO_STRLIST struct strlist services = {0};
    int r = show(question, "Id,Accept,Triggers,Listen",
                 &(struct strlist){(char *[]){"*.socket", NULL}, 1}, &sockets, error);

    strlist_for_each(socket, &sockets) {
        AUTO_FREE char *name = service_of(socket);

        if (name)
            strlist_add_once(&names, name);
    }
    if (r == 0 && names.count)
        r = show(question, "Id,ExecStart", &names, &services, error);
    strlist_for_each(socket, &sockets) {
        AUTO_FREE char *name = service_of(socket);
        size_t index = name ? strlist_index(&names, name) : SIZE_MAX;

        if (index < services.count && starts_one_of(services.items[index], question->programs))
            add_addresses(socket, reply);
    }
    return r;
}

/* Without an answer the guard is only stricter, so the run goes on. */
static void survey_manager(struct spec *spec, struct question question, const struct user *user)
{
    AUTO_STRLIST struct strlist addresses = {0};
    AUTO_STRLIST struct strlist entries = {0};
    AUTO_TEXT struct text reply = {0};
    struct errand errand = {ask_manager, &question, user, .apart = true,
                            .patience_ms = PATIENCE_MS};
    struct endpoint endpoint;
    struct error error;

    if (errand_run(errand, &reply, &error) < 0)
        notice("warning: program:NAME holds only for servers that run already: %s", error.text);
    strlist_split(&addresses, reply.data, reply.length);
    /* The other kinds of address, such as vsock's, are not judged. */
    strlist_for_each(address, &addresses)
        if (endpoint_parse(address, &endpoint, &error) == 0 &&
            endpoint_add(address, &entries, &error) < 0)
            notice("warning: %s", error.text);
    strlist_for_each(entry, &entries)
        strlist_add_once(VALUES(spec, connect_allow), entry);
}

/* Root's job may run as anyone, so root asks each user's manager, as that user. */
static void survey_users(struct spec *spec, const struct strlist *programs)
{
    CLEANUP(globfree) glob_t found = {0};

    glob(USER_MANAGERS, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_FREE char *directory = path_parent(found.gl_pathv[i]);
        AUTO_FREE char *runtime = path_parent(directory);
        AUTO_USER struct user user = {0};
        struct stat status;

        if (stat(runtime, &status) < 0 || (geteuid() != 0 && status.st_uid != geteuid()))
            continue;
        user_by_id(status.st_uid, &user);
        survey_manager(spec, (struct question){programs, runtime}, user.is_other ? &user : NULL);
    }
}

void activation_survey(struct spec *spec)
{
    AUTO_STRLIST struct strlist programs = {0};
    struct endpoint endpoint;

    strlist_for_each(entry, VALUES(spec, connect_allow))
        if (endpoint_parse(entry, &endpoint, &(struct error){0}) == 0 &&
            endpoint.kind == ENDPOINT_PROGRAM)
            strlist_add(&programs, endpoint.name);
    if (!programs.count || access(SYSTEM_MANAGER, F_OK) < 0 ||
        !(spec_rule_on(spec, LG_RULE_LIVE_SERVICE) || spec_rule_on(spec, LG_RULE_DATABASE)))
        return;
    survey_manager(spec, (struct question){&programs, NULL}, NULL);
    survey_users(spec, &programs);
}
