#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"
#include "guard/guard.h"
#include "kernel/hooks.h"
#include "kernel/host.h"
#include "kernel/start.h"
#include "sys/errand.h"

struct doctor_flags {
    bool json;
};

static const struct cli_option doctor_options[] = {
    {"json", NULL, "print one JSON object", false, CLI_INTO(doctor_flags, json)},
    {0},
};

static bool add_check(json_object *result, const char *name, bool ok, const char *detail)
{
    json_object *check = json_push(json_get(result, "checks"), json_object_new_object());

    json_set_text(check, "name", name);
    json_set_bool(check, "ok", ok);
    json_set_text(check, "detail", detail);
    return ok;
}

static int prove(void *context, struct text *reply, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    int r = guards_open(&enforcer, true, error);

    (void)context;
    /* An enforcer that is in use gains no hook for a check. */
    if (r == 0)
        r = enforcer_start(&enforcer, enforcer.loaded ? 0 : HOOKS_OF_ALL_RULES, error);
    if (r < 0)
        return r;

    struct backend backend = enforcer_backend(&enforcer);

    r = enforcer_count_misses(&enforcer, &backend, error);
    text_add_bytes(reply, &backend, sizeof(backend));
    return r;
}

static bool check_enforcement(json_object *result)
{
    struct backend backend;
    struct error error;

    if (errand_fetch((struct errand){.work = prove}, &backend, sizeof(backend), &error) < 0)
        return add_check(result, "enforcement", false, error.text);
    json_set_text(result, "backend", backend_name(backend));
    json_set_bool(result, "best_effort", backend.best_effort);
    json_set_number(result, "recursion_misses", (int64_t)backend.recursion_misses);
    return add_check(result, "enforcement", true, "the kernel refused a test call of each kind");
}

static void print_conclusion(json_object *result)
{
    if (!json_get(result, "can_enforce")) {
        puts("Nothing that could be checked stands in the way. To check the rest, run `sudo "
             "liveguard-bpf doctor` on the host.");
        return;
    }
    if (!json_get_bool(result, "can_enforce")) {
        puts("This machine cannot enforce.");
        return;
    }
    printf("This machine can enforce, with the %s back end.\n", json_get_text(result, "backend"));
    if (json_get_bool(result, "best_effort"))
        printf("That is best effort under preemption (recursion_misses: %s).\n%s\n",
               json_get_text(result, "recursion_misses"), ENFORCER_LSM_ADVICE);
}

static void print_result(json_object *result)
{
    json_for_each(check, json_get(result, "checks")) {
        const char *name = json_get_text(check, "name");
        const char *failed = same_string(name, HOST_ROOT_CHECK) ? "no" : "FAIL";

        printf("%-4s  %s: %s\n", json_get_bool(check, "ok") ? "ok" : failed, name,
               json_get_text(check, "detail"));
    }
    json_for_each(name, json_get(result, "unchecked"))
        printf("?     %s: not checked, since that needs root\n", json_object_get_string(name));
    print_conclusion(result);
}

/* A lack of rights is the caller's, and says nothing about the machine. */
static void examine(json_object *result)
{
    json_object *unchecked = json_set(result, "unchecked", json_object_new_array());
    bool has_root = true, is_fit = true;
    struct error error;

    for (const struct host_check *check = host_checks; check->name; check++) {
        if (check->needs_root && !has_root) {
            json_push(unchecked, json_text(check->name));
            continue;
        }

        bool passed = check->run(&error) == 0;

        add_check(result, check->name, passed, passed ? check->passed : error.text);
        if (same_string(check->name, HOST_ROOT_CHECK))
            has_root = passed;
        else
            is_fit &= passed;
    }
    if (has_root)
        is_fit = is_fit && check_enforcement(result);
    else
        json_push(unchecked, json_text("enforcement"));
    json_set(result, "can_enforce", has_root || !is_fit ? json_object_new_boolean(is_fit) : NULL);
    json_set_bool(result, "ok", has_root && is_fit);
}

static int doctor_main(const struct cli_args *args)
{
    const struct doctor_flags *flags = args->flags;
    AUTO_JSON json_object *result = json_object_new_object();

    json_set(result, "backend", NULL);
    json_set(result, "checks", json_object_new_array());
    examine(result);
    if (flags->json)
        puts(json_line(result));
    else
        print_result(result);
    return json_get_bool(result, "ok") ? 0 : EXIT_FAILURE;
}

CLI_VERB(doctor_verb) = {
    .name = "doctor",
    .position = 90,
    .summary = "check that this machine can enforce",
    .description =
        "Checks each requirement, then loads the programs and makes real, harmless calls "
        "that they must refuse. Without root it checks what it can, and names the rest. Exits 0 "
        "only if a guard is proven to work here.",
    .example = "sudo liveguard-bpf doctor",
    .options = doctor_options,
    .flags_size = sizeof(struct doctor_flags),
    .main = doctor_main,
};
