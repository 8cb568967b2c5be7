#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "liveguard.h"
#include "rules.h"
#include "scope_abi.h"
#include "sys/command.h"

struct scope_flags {
    const char *label;
    bool isolate;
    struct strlist allow;
    struct strlist bind;
};

_Static_assert(offsetof(struct liveguard_scope, flags) == sizeof(struct lg_scope_terms) &&
                   LIVEGUARD_WAIVERS_MAX == LG_SCOPE_WAIVERS &&
                   LIVEGUARD_RULE_ID_MAX == LG_RULE_ID_MAX && LIVEGUARD_REVOKE == LG_SCOPE_REVOKE &&
                   (int)LIVEGUARD_OP_RULE_ == LG_SCOPE_RULE && LIVEGUARD_MAGIC_ == LG_SCOPE_MAGIC,
               "liveguard.h and the kernel agree");

static const struct cli_option scope_options[] = {
    {"label", "LABEL", "name the scope in events", false, CLI_INTO(scope_flags, label)},
    {"isolate", NULL, "let the command signal only what it starts", false,
     CLI_INTO(scope_flags, isolate)},
    {"allow", "RULE|all", "waive a waivable rule, or all of them; such acts are logged as waived",
     true, CLI_INTO(scope_flags, allow)},
    {"bind", "NAME=VALUE", "set a session variable, and let no other value of it pass", true,
     CLI_INTO(scope_flags, bind)},
    {0},
};

static int add_waiver(struct liveguard_scope *scope, const char *rule, struct error *error)
{
    int known = same_string(rule, "all") ? LIVEGUARD_RULE_WAIVABLE : liveguard_rule(rule);

    if (known == LIVEGUARD_RULE_UNKNOWN)
        notice("the guard has no rule \"%s\" to waive", rule);
    if (known == LIVEGUARD_RULE_FIXED)
        notice("the rule %s is not waivable, and stays in force", rule);
    if (liveguard_allow(scope, rule) < 0)
        return error_set(error, E2BIG, "a scope can waive at most %d rules", LIVEGUARD_WAIVERS_MAX);
    return 0;
}

static int add_binding(struct liveguard_scope *scope, const char *binding, struct error *error)
{
    AUTO_FREE char *name = xstrndup(binding, strcspn(binding, "="));
    const char *equals = binding + strlen(name);
    int r = *equals ? liveguard_bind(scope, name, equals + 1) : -EINVAL;

    if (r == -E2BIG)
        return error_set(error, r, "a scope can bind at most %d names", LIVEGUARD_BINDINGS_MAX);
    return r < 0 ? error_set(error, r, "--bind takes NAME=VALUE") : 0;
}

static int read_scope(const struct scope_flags *flags, struct liveguard_scope *scope,
                      struct error *error)
{
    int r = 0;

    if (flags->label)
        liveguard_label(scope, flags->label);
    if (flags->isolate)
        liveguard_isolate(scope);
    strlist_for_each(rule, &flags->allow)
        r = r < 0 ? r : add_waiver(scope, rule, error);
    strlist_for_each(binding, &flags->bind)
        r = r < 0 ? r : add_binding(scope, binding, error);
    return r;
}

static int scope_main(const struct cli_args *args)
{
    struct liveguard_scope scope = {0};
    const struct scope_flags *flags = args->flags;
    struct error error;

    if (!args->operand_count)
        return cli_usage_error(args->verb, "no command is given");
    if (read_scope(flags, &scope, &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);

    int r = liveguard_state() == LIVEGUARD_NONE ? -ENOSYS : liveguard_enter(&scope);

    if (r == -ENOSYS)
        notice("warning: no guard is active, so the command runs unguarded");
    else if (r < 0)
        return error_printf(
            EXIT_NOT_STARTED,
            "cannot enter a scope: %s.\n  Scopes nest %d deep, and %d can exist at once.",
            r == -ELOOP    ? "too many are nested"
            : r == -ENOSPC ? "the table is full"
                           : strerror(-r),
            LG_SCOPE_DEPTH, LG_SCOPES_MAX);
    command_bind_environment(&flags->bind);
    if (r == 0 && environ)
        liveguard_filter_env(environ, environ);
    return command_exec(args->operands, false);
}

CLI_VERB(scope_verb) = {
    .name = "scope",
    .position = 95,
    .operands = "-- COMMAND...",
    .summary = "run a command in a scope of the current job",
    .description =
        "Inside a guarded job, and without root, runs the command with a label, waivers, "
        "session variables or isolation of its own. Session variables that are not bound "
        "are removed. With no guard it warns and runs the command.",
    .example = "liveguard-bpf scope --label upgrade-test --allow service-control -- ./upgrade.sh",
    .options = scope_options,
    .flags_size = sizeof(struct scope_flags),
    .takes_command = true,
    .usage_status = EXIT_NOT_STARTED,
    .main = scope_main,
};
