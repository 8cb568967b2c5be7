#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "subjects/agents/agents.h"

#define INPUT_BYTES (256 << 20)

static int hook_main(const struct cli_args *args)
{
    AUTO_TEXT struct text input = {0};
    struct error error;
    /* Outside a guard too, or the agent would write to a closed pipe. */
    int r = isatty(STDIN_FILENO) ? 0 : file_read_fd(STDIN_FILENO, INPUT_BYTES, &input);

    (void)args;
    if (r < 0)
        return error_printf(EXIT_FAILURE, "hook: cannot read stdin: %s", strerror(-r));
    return agents_answer(&input, &error) < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(hook_verb) = {
    .name = "hook",
    .position = 97,
    .summary = "tell a coding agent what was refused",
    .description =
        "Reads the input of a hook of Claude Code, Codex or Gemini CLI, and answers in their "
        "format with the denials and discarded edits since the last call. With no input, it "
        "answers in plain text. It needs no root. Outside a `run` with the profile agent, it "
        "prints nothing.\n"
        "The exit status is never 2, with which a hook would block the agent's tool.",
    .example = "liveguard-bpf hook </dev/null",
    .usage_status = EXIT_FAILURE,
    .main = hook_main,
};
