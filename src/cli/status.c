#include "guard/status.h"
#include "base/text.h"
#include "cli/cli.h"
#include "kernel/engine.h"

struct status_flags {
    bool json;
};

static const struct cli_option status_options[] = {
    {"json", NULL, "print one JSON object", false, CLI_INTO(status_flags, json)},
    {0},
};

static void add_list(struct text *text, const char *title, json_object *items)
{
    if (!json_count(items))
        return;
    text_addf(text, "  %s:", title);
    json_for_each(item, items) {
        text_add(text, " ");
        text_add_printable(text, json_object_get_string(item));
    }
    text_add(text, "\n");
}

static void add_guard(struct text *text, json_object *guard)
{
    json_object *protected = json_get(guard, "protected"), *allowed = json_get(guard, "allowed");

    text_add_printable(text, json_get_text(guard, "name"));
    text_add(text, " on ");
    text_add_printable(text, json_get_text(guard, "cgroup"));
    text_add(text, json_get_bool(guard, "audit") ? " (audit only)\n" : "\n");
    if (json_get(guard, "layout")) {
        text_add(text, "  of another layout: it is enforced and can be detached, but its counters "
                       "are unknown\n");
        return;
    }
    text_addf(text, "  since %s, processes: %s\n", json_get_text(guard, "since"),
              json_get_text(guard, "processes"));
    text_addf(text, "  %s denied, %s audited, %s waived, %s lost\n", json_get_text(guard, "denied"),
              json_get_text(guard, "audited"), json_get_text(guard, "waived"),
              json_get_text(guard, "lost"));
    add_list(text, "rules on", json_get(guard, "rules_on"));
    add_list(text, "rules off", json_get(guard, "rules_off"));
    add_list(text, "protected PIDs", json_get(protected, "pids"));
    add_list(text, "protected units", json_get(protected, "units"));
    add_list(text, "protected checkouts", json_get(protected, "checkouts"));
    add_list(text, "protected paths", json_get(protected, "paths"));
    add_list(text, "of those, not verified, since the file system gave no answer",
             json_get(guard, "unverified"));
    add_list(text, "NO LONGER protected, after a mount or a changed symlink; `protect` them again",
             json_get(guard, "lapsed"));
    add_list(text, "may also write", json_get(allowed, "write"));
    add_list(text, "may also talk to", json_get(allowed, "connect"));
    add_list(text, "may open the databases", json_get(allowed, "databases"));
    add_list(text, "may change the containers", json_get(allowed, "containers"));
    if (json_get_number(guard, "memory_max")) {
        text_add(text, "  memory limit: ");
        text_add_size(text, json_get_number(guard, "memory_max"));
        text_add(text, "\n");
    }
    if (json_get_bool(guard, "other_build"))
        text_add(text,
                 "  enforced by another build's programs; attach it again to get this one's\n");
}

static void print_status(json_object *status)
{
    AUTO_TEXT struct text text = {0};

    text_addf(&text, "backend: %s\n", json_get_text(status, "backend"));
    if (json_get_bool(status, "best_effort"))
        text_addf(&text,
                  "  This back end is best effort under preemption (recursion_misses: %s).\n  %s\n",
                  json_get_text(status, "recursion_misses"), ENGINE_LSM_ADVICE);
    if (!json_count(json_get(status, "guards")))
        text_add(&text, "no guards\n");
    json_for_each(guard, json_get(status, "guards"))
        add_guard(&text, guard);
    fputs(text.data, stdout);
}

static int status_main(const struct cli_args *args)
{
    const struct status_flags *flags = args->flags;
    AUTO_JSON json_object *status = NULL;
    struct error error;

    if (status_gather(&status, &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    if (flags->json)
        puts(json_line(status));
    else
        print_status(status);
    return 0;
}

CLI_VERB(status_verb) = {
    .name = "status",
    .position = 60,
    .summary = "list the guards and their counters",
    .description =
        "Shows the back end, and each guard with what it protects and its exact counters.",
    .example = "sudo liveguard-bpf status --json",
    .options = status_options,
    .flags_size = sizeof(struct status_flags),
    .main = status_main,
};
