#include "subjects/agents/advice.h"

#include <string.h>

#include "events/allowance.h"
#include "spec/spec.h"
#include "subjects/agents/settings.h"

/* The first row that fits counts. Other rules keep their words, as a policy's own do. */
static const struct advice {
    const char *rules;
    const char *operations; /* NULL for any */
    const char *words;
} rows[] = {
    {"write-outside", NULL,
     "only the checkout, $TMPDIR and caches may be written. Keep the file in one of those, or "
     "point the tool there"},
    {"path", NULL, "this path is protected. Leave it as it is, and work on a copy in $TMPDIR"},
    {"checkout", "push", "this push is not allowed from here, and nothing was sent"},
    {"checkout", NULL,
     "this would harm the checkout or git's data. Change a repository only with git's commands, "
     "and try things out in a clone in $TMPDIR"},
    {"signal-outside signal-protected", NULL,
     "this session did not start that process. Signal only its own, by PID and not by name"},
    {"service-control", NULL,
     "this would change the machine's services or power state. Run the program directly instead"},
    {"deputy", NULL,
     "this server runs outside the session and would act for it. Start another, on a new socket"},
    {"keyring", NULL,
     "this would change the keys or secrets of the person at this machine. Use a temporary "
     "ssh-agent or GNUPGHOME"},
    {"cgroup-control", NULL, "this cgroup is not the session's. Make one below its own"},
    {"live-socket", NULL, "a process outside the session listens on this socket. Use another path"},
    {"live-service", "bind", "a process outside the session listens on this port. Use a free one"},
    {"live-service", NULL,
     "this server runs outside the session, and may hold real data. Start another on a free port, "
     "and use that"},
    {"remote", NULL,
     "this would reach another machine. Use a server that this session starts; a test should mock "
     "the call"},
    {"database", "open drop rename change",
     "this database is not the session's, and may hold real data. Create one with \"test\" in its "
     "name, or on Redis take an empty one"},
    {"database", "server",
     "this reaches beyond the session's own databases. Change only those, or start another server"},
    {"container", NULL,
     "this reaches beyond what the session made. Change only its own containers, volumes and "
     "images, by name, and mount other paths than the checkout read-only"},
};

/* NULL where the subject's words stand, as they do if they were written with a user in mind. */
static const char *words_for(json_object *event, const char *advice)
{
    const char *operation = json_get_text(json_get(event, "target"), "operation");

    if (strstr(advice, "the user"))
        return NULL;
    array_for_each(row, rows, ARRAY_SIZE(rows))
        if (word_in(json_get_text(event, "rule"), row->rules) &&
            (!row->operations || word_in(operation, row->operations)))
            return row->words;
    return NULL;
}

/* `protect` takes each --allow-* flag. No flag switches a whole rule off in a running guard. */
static void add_command(struct text *text, const struct spec *spec, json_object *allow)
{
    const struct setting *setting = setting_find(json_get_text(allow, "key"));

    if (!setting || !starts_with(setting->flag.name ?: "", "allow-"))
        return;

    /* In another terminal, or under sudo, "~" may be another home. */
    const char *entry = json_get_text(allow, "value");
    bool in_home = spec->home && (same_string(entry, "~") || starts_with(entry, "~/"));
    AUTO_FREE char *whole = xasprintf("%s%s", in_home ? spec->home : "", entry + in_home);
    AUTO_FREE char *value = shell_word(whole);

    text_addf(text,
              " To open %s, the user can run in another terminal: "
              "liveguard-bpf protect %s --%s %s",
              json_get_text(allow, "opens"), spec->name, setting->flag.name, value);
}

void agents_advise(const struct denial *denial)
{
    json_object *event = denial->event;

    if (!same_string(denial->spec->profile ?: "", AGENT_PROFILE) || !json_get(event, "rule"))
        return;

    AUTO_FREE char *advice = allowance_advice(event);
    const char *words = words_for(event, advice);
    AUTO_TEXT struct text because = {0};

    if (!words && !json_get(event, "allow"))
        return;
    text_addf(&because, "%s.", words ?: advice);
    add_command(&because, denial->spec, json_get(event, "allow"));
    denial_advise(denial, because.data);
}
