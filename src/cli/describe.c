#include "events/describe.h"
#include "base/file.h"
#include "cli/cli.h"
#include "events/encode.h"
#include "kernel/legend.h"

#define RECORD_BYTES_MAX 65536
/* A test runner is waiting, and has no time limit of its own. */
#define PATIENCE_SECONDS 20

/* A newer denial may have replaced the record while the runner was reading it. */
static bool is_whole(const struct text *record)
{
    const struct lg_event *raw = (const void *)record->data;

    return record->length >= sizeof(*raw) &&
           record->length == sizeof(*raw) + raw->label_bytes + raw->actor_bytes + raw->target_bytes;
}

static int print_target(const struct lg_event *raw, size_t size)
{
    AUTO_SPEC struct spec spec = {0};
    AUTO_TEXT struct text words = {0};
    struct error error;

    /* It names the paths, and says what must be masked. */
    if (legend_read_own_record(raw->guard, &spec, &error) < 0)
        return error_printf(EXIT_FAILURE, "describe: %s", error.text);

    AUTO_JSON json_object *event = encode_kernel_event(&spec, raw, size);

    describe_target(&words, event);
    puts(text_string(&words) + starts_with(text_string(&words), " "));
    return 0;
}

static int describe_main(const struct cli_args *args)
{
    AUTO_TEXT struct text record = {0};

    (void)args;
    alarm(PATIENCE_SECONDS);
    if (file_read_fd(STDIN_FILENO, RECORD_BYTES_MAX, &record) < 0 || !is_whole(&record))
        return error_printf(EXIT_FAILURE, "describe: the input is not the record of one denial");
    return print_target((const void *)record.data, record.length);
}

CLI_VERB(describe_verb) = {
    .name = "describe",
    .summary = "put the kernel's record of a denial into words",
    .description = "For test runners. Reads the record that a scope's request gave from standard "
                   "input, and prints what was denied as one line, in the words of the log. It "
                   "needs no root.",
    .example = "liveguard-bpf describe <record",
    .main = describe_main,
};
