#include "guard/status.h"
#include "base/text.h"
#include "cli/cli.h"
#include "kernel/enforcer.h"
#include "kernel/other_builds.h"
#include "service/client.h"

struct status_flags {
    bool json;
};

static const struct cli_option status_options[] = {
    {"json", NULL, "print one JSON object", false, CLI_INTO(status_flags, json)},
    {0},
};

static void print_list(const char *title, json_object *items)
{
    AUTO_TEXT struct text words = {0};

    json_for_each(item, items)
        text_addf(&words, " %s", json_object_get_string(item));
    if (words.length)
        print_line("  %s:%s", title, words.data);
}

static void print_guard(json_object *guard)
{
    json_object *added = json_get(guard, "added");
    AUTO_TEXT struct text counts = {0};
    AUTO_TEXT struct text memory = {0};

    print_line("%s on %s%s", json_get_text(guard, "name"), json_get_text(guard, "cgroup"),
               json_get_bool(guard, "audit") ? " (audit only)" : "");
    if (json_get_bool(guard, "other_build")) {
        puts("  " OTHER_BUILD_NEWS);
        return;
    }
    json_fill(&counts,
              "  since {since}, processes: {processes}\n"
              "  {denied} denied, {audited} audited, {waived} waived, {lost} lost",
              guard);
    puts(counts.data);
    if (json_get(guard, "profile"))
        print_line("  profile: %s (`status --json` shows its lists too)",
                   json_get_text(guard, "profile"));
    if (json_get(guard, "policy"))
        print_line("  policy: %s", json_get_text(guard, "policy"));
    print_list("rules on", json_get(guard, "rules_on"));
    print_list("rules off", json_get(guard, "rules_off"));
    for_each_setting(setting) if (setting->title)
        print_list(setting->title, json_get(added, setting->name));
    print_list("not verified, since the file system gave no answer", json_get(guard, "unverified"));
    print_list("NO LONGER protected, after a mount or a changed symlink; `protect` them again",
               json_get(guard, "lapsed"));
    text_add_size(&memory, json_get_number(guard, "memory_max"));
    if (json_get_number(guard, "memory_max"))
        printf("  memory limit: %s\n", memory.data);
}

static void print_status(json_object *status)
{
    printf("backend: %s\n", json_get_text(status, "backend"));
    if (json_get_bool(status, "best_effort"))
        printf("  This back end is best effort under preemption (recursion_misses: %s).\n  %s\n",
               json_get_text(status, "recursion_misses"), ENFORCER_LSM_ADVICE);
    if (!json_count(json_get(status, "guards")))
        puts(geteuid() == 0 ? "no guards" : "no guards of yours");
    json_for_each(guard, json_get(status, "guards"))
        print_guard(guard);
    json_for_each(guard, json_get(status, "damaged"))
        print_line("%s is DAMAGED, and its job unguarded: %s. Detach it, and attach it again.",
                   json_get_text(guard, "name"), json_get_text(guard, "cause"));
}

static int status_main(const struct cli_args *args)
{
    const struct status_flags *flags = args->flags;
    AUTO_TEXT struct text text = {0};
    struct error error;

    if ((geteuid() == 0 ? status_gather(0, &text, &error) : client_status(&text, &error)) < 0)
        return error_print(&error, EXIT_FAILURE);

    AUTO_JSON json_object *status = json_tokener_parse(text_string(&text));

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
        "Shows the back end, and each guard with its exact counters, its profile, and what was "
        "added to that. After `setup`, it shows your own without sudo.",
    .example = "sudo liveguard-bpf status --json",
    .options = status_options,
    .flags_size = sizeof(struct status_flags),
    .main = status_main,
};
