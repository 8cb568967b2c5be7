/*
 * model_sample policy SEED: prints a random policy, and writes the model's scripts.
 * model_sample run SEED COUNT: once its input ends, executes random commands. For each it prints
 * the rule that the reference expects, or "-", then whether the kernel refused it.
 */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../model/reference.h"

static int write_scripts(void)
{
    for (size_t i = 0; i < COUNT(model_files); i++) {
        FILE *script;

        if (!model_files[i].interpreter)
            continue;
        script = fopen(model_files[i].path, "w");
        if (!script)
            return 1;
        print_first_line(script, &model_files[i]);
        if (fclose(script) != 0 || chmod(model_files[i].path, 0755) != 0)
            return 1;
    }
    return 0;
}

static int try_command(const struct model_rule *rules, struct model_command *command,
                       const posix_spawn_file_actions_t *quiet)
{
    int expected = reference_verdict(rules, command, 0);
    char *argv[MODEL_WORDS + 1];
    pid_t child;
    int error;

    command_vector(command, argv);
    error = posix_spawn(&child, command->file->path, quiet, NULL, argv, environ);
    if (error ? error != EPERM : wait(NULL) != child)
        return 1;
    if (expected < 0)
        printf("- %s\n", error ? "refused" : "ran");
    else
        printf("r%d %s\n", expected, error ? "refused" : "ran");
    return 0;
}

int main(int argc, char **argv)
{
    struct model_rule rules[MODEL_RULES];
    posix_spawn_file_actions_t quiet;
    struct dice dice = {0};

    if (argc < 3)
        return 2;
    dice.seed = strtoull(argv[2], NULL, 10);
    for (size_t i = 0; i < MODEL_RULES; i++)
        make_rule(&dice, &rules[i]);
    if (argc == 3) {
        print_policy(stdout, rules);
        return write_scripts();
    }
    puts("ready");
    if (fflush(stdout) != 0 || getchar() != EOF)
        return 1;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    for (long count = strtol(argv[3], NULL, 10); count > 0; count--) {
        struct model_command command;

        make_command(&dice, &command);
        if (try_command(rules, &command, &quiet) != 0)
            return 1;
    }
    return 0;
}
