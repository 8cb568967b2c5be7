#include "service/setup.h"
#include "base/text.h"
#include "cli/cli.h"
#include "service/daemon.h"

struct setup_flags {
    const char *user;
    bool remove;
};

static const struct cli_option setup_options[] = {
    {"user", "NAME", "the user to admit; by default whoever called sudo", false,
     CLI_INTO(setup_flags, user)},
    {"remove", NULL, "remove the service and its group, or with --user only that member", false,
     CLI_INTO(setup_flags, remove)},
    {0},
};

static int set_up(const struct setup_flags *flags, struct error *error)
{
    AUTO_USER struct user user = {0};

    if (flags->remove && !flags->user)
        return setup_remove(error);

    int r = flags->user && geteuid() == 0 ? user_find(flags->user, &user, error)
                                          : user_caller(&user, error);

    if (r == 0 && !user.name)
        r = error_set(error, ENOENT, "user %u has no account, and so can be in no group", user.uid);
    if (r < 0)
        return r;
    if (flags->remove)
        return setup_remove_member(user.name, error);
    r = setup_install(user.uid ? user.name : NULL, error);
    if (r == 0 && user.uid)
        notice("%s can now use run, status, tail, learn and protect without sudo", user.name);
    else if (r == 0)
        notice("the service runs; `setup --user NAME` admits a user");
    return r;
}

static int setup_main(const struct cli_args *args)
{
    struct error error;

    return set_up(args->flags, &error) < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(setup_verb) = {
    .name = "setup",
    .position = 15,
    .summary = "let a user guard their own jobs without sudo",
    .description =
        "Installs a systemd service, and adds the user to the group liveguard. From then on, and "
        "with no new login, they use run, status, tail, learn and protect on their own jobs, with "
        "no password and no terminal. It gives nobody root.",
    .example = "sudo liveguard-bpf setup\n"
               "sudo liveguard-bpf setup --user ci --remove",
    .options = setup_options,
    .flags_size = sizeof(struct setup_flags),
    .main = setup_main,
};

static int serve_main(const struct cli_args *args)
{
    struct error error;

    (void)args;
    return daemon_serve(&error) < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(serve_verb) = {
    .name = SERVICE_VERB,
    .description = "The service of `setup`, which systemd starts.",
    .example = "sudo liveguard-bpf setup",
    .main = serve_main,
};
