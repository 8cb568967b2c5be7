#include "subjects/commands/judge.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/commands/match/layout.h"

/* The strings of an exec lie one after the other, and an address is an offset among them. */
struct memory {
    struct text bytes;
    __u64 *arguments;
    __u64 filename;
    __u64 header;
    __u64 real_path;
};

struct lg_source {
    lg_table table;
    __u32 argc;
    const struct memory *memory;
    __u64 component;
    bool (*waived)(size_t rule, const void *context);
    const void *context;
};

static bool lg_source_read(const struct lg_source *source, __u64 address, __u64 *block)
{
    if (address + LG_BLOCK_BYTES > source->memory->bytes.length)
        return false;
    memcpy(block, source->memory->bytes.data + address, LG_BLOCK_BYTES);
    return true;
}

static __u64 lg_source_argument(const struct lg_source *source, __u32 index)
{
    return index < source->argc ? source->memory->arguments[index] : 0;
}

static __u64 lg_source_called(const struct lg_source *source)
{
    return lg_source_argument(source, 0);
}

static __u64 lg_source_filename(const struct lg_source *source)
{
    return source->memory->filename;
}

static __u64 lg_source_header(const struct lg_source *source)
{
    return source->memory->header;
}

static __u64 lg_source_component(struct lg_source *source, bool first)
{
    const char *bytes = source->memory->bytes.data;

    if (first)
        source->component = source->memory->real_path;
    else
        source->component += strlen(bytes + source->component) + 1;
    return bytes[source->component] ? source->component : 0;
}

static bool lg_source_waived(const struct lg_source *source, __u32 rule)
{
    return source->waived && source->waived(rule, source->context);
}

#include "subjects/commands/match/command.h"

_Static_assert(COMMAND_HEADER_SIZE == LG_HEADER_SIZE, "the header is what the kernel reads");

static __u64 store(struct memory *memory, const char *bytes, size_t count)
{
    __u64 address = memory->bytes.length;

    text_add_bytes(&memory->bytes, bytes, count);
    text_add_bytes(&memory->bytes, "", 1);
    return address;
}

/* From the last component to the first, each as a string of its own. */
static __u64 store_components(struct memory *memory, const char *path)
{
    __u64 address = memory->bytes.length;
    const char *slash;

    for (size_t end = strlen(path); (slash = memrchr(path, '/', end)); end = slash - path)
        store(memory, slash + 1, path + end - slash - 1);
    return address;
}

static void memory_free(struct memory *memory)
{
    text_free(&memory->bytes);
    free(memory->arguments);
}

int command_judge(const struct policy_table *table, const struct command *command,
                  bool (*waived)(size_t rule, const void *context), const void *context)
{
    static const char padding[LG_BLOCK_BYTES];
    CLEANUP(memory_free) struct memory memory = {0};
    struct lg_match match = {
        .source = {.table = table, .memory = &memory, .waived = waived, .context = context},
        .is_stub = command->is_stub,
    };

    store(&memory, "", 0); /* no string has the address 0 */
    for (char *const *word = command->argv; *word; word++)
        *ARRAY_PUSH(memory.arguments, match.source.argc) = store(&memory, *word, strlen(*word));
    memory.filename = command->filename
                          ? store(&memory, command->filename, strlen(command->filename))
                          : lg_source_argument(&match.source, 0);
    memory.header = store(&memory, command->header, sizeof(command->header));
    memory.real_path = store_components(&memory, command->real_path ? command->real_path : "");
    store(&memory, padding, sizeof(padding));
    return lg_match_command(&match);
}

static bool is_program(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *search_path(const char *name)
{
    const char *path = getenv("PATH");
    AUTO_FREE char *dirs = xstrdup(path ? path : "/bin:/usr/bin");

    for (char *rest = dirs, *dir; (dir = strsep(&rest, ":"));) {
        AUTO_FREE char *candidate = *dir ? path_join(dir, name) : xstrdup(name);

        if (is_program(candidate))
            return TAKE(candidate);
    }
    return NULL;
}

static bool is_stub(const char *real_path)
{
    const char *name = basename(real_path);
    struct stat status;
    __u64 word = 0;

    memcpy(&word, name, strnlen(name, sizeof(word)));
    return lg_names_stub(word) && stat(real_path, &status) == 0 && status.st_nlink == 1;
}

void command_find(struct command *command)
{
    const char *name = command->argv[0];
    AUTO_CLOSE int fd = -1;

    command->filename = strchr(name, '/') ? xstrdup(name) : search_path(name);
    if (!command->filename || !is_program(command->filename))
        return;
    command->real_path = realpath(command->filename, NULL);
    command->is_stub = command->real_path && is_stub(command->real_path);
    fd = open(command->filename, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0 && read(fd, command->header, sizeof(command->header)) < 0)
        memset(command->header, 0, sizeof(command->header));
}

void command_free(struct command *command)
{
    free(command->filename);
    free(command->real_path);
}
