#include "initlint/dockerfile.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/json.h"
#include "initlint/shell.h"

#define BLANKS " \t\r\v\f"

struct reader {
    const char *rest;
    int line; /* the one read last */
    struct dockerfile *dockerfile;
    struct error *error;
};

/* In the order of enum dockerfile_keyword. The rest are all DOCKERFILE_OTHER. */
static const char *const keywords[] = {
    "ADD",        "ARG",   "CMD",        "COPY",   "ENTRYPOINT",  "ENV",
    "FROM",       "RUN",   "WORKDIR",    "EXPOSE", "HEALTHCHECK", "LABEL",
    "MAINTAINER", "SHELL", "STOPSIGNAL", "USER",   "VOLUME",
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static size_t trimmed_length(const char *text)
{
    size_t length = strlen(text);

    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    return length;
}

/* Steps over `word`, in any letter case, if one of `ends` or nothing follows it. */
static bool take_word(const char **text, const char *word, const char *ends)
{
    size_t length = strlen(word);

    if (strncasecmp(*text, word, length) != 0 || !strchr(ends, (*text)[length]))
        return false;
    *text = skip_blanks(*text + length);
    return true;
}

bool dockerfile_recognize(const char *text)
{
    while (*(text += strspn(text, BLANKS "\n")) == '#')
        text += strcspn(text, "\n");
    return take_word(&text, "FROM", BLANKS) || take_word(&text, "ARG", BLANKS);
}

static char *next_line(struct reader *reader)
{
    const char *start = reader->rest;
    size_t length = strcspn(start, "\n");

    if (!*start)
        return NULL;
    reader->rest += length + (start[length] != '\0');
    reader->line++;
    return xstrndup(start, length);
}

/* Directives are the comments at the very top. Anything else ends them, even an empty line. */
static int read_directives(struct reader *reader)
{
    for (struct reader ahead = *reader;; *reader = ahead) {
        AUTO_FREE char *line = next_line(&ahead);
        const char *at = skip_blanks(line ? line : "");

        if (*at != '#')
            return 0;
        at = skip_blanks(at + 1);

        bool escape = take_word(&at, "escape", BLANKS "=");

        if (!(escape || take_word(&at, "syntax", BLANKS "=") ||
              take_word(&at, "check", BLANKS "=")) ||
            *at != '=')
            return 0;
        at = skip_blanks(at + 1);
        if (escape && (trimmed_length(at) != 1 || !strchr("\\`", *at)))
            return error_set(reader->error, EINVAL, "%s:%d: the escape character must be \\ or `",
                             reader->dockerfile->path, ahead.line);
        if (escape)
            reader->dockerfile->escape = *at;
    }
}

/* Joins continued lines, without the comments among them. Returns the first one's number. */
static int join_lines(struct reader *reader, struct text *joined)
{
    char escape = reader->dockerfile->escape;
    int first = reader->line;

    for (bool started = false;;) {
        AUTO_FREE char *line = next_line(reader);

        if (!line)
            return first;
        if (strchr("#", *skip_blanks(line)))
            continue;
        if (!started)
            first = reader->line;
        started = true;

        size_t length = trimmed_length(line);
        bool continues = line[length - 1] == escape && (length < 2 || line[length - 2] != escape);

        text_add_bytes(joined, line, length - continues);
        if (!continues)
            return first;
    }
}

/* Whatever is not strictly a JSON array of strings is the shell form. */
static bool parse_exec_form(const char *arguments, struct strlist *argv)
{
    if (*arguments != '[')
        return false;

    json_tokener *tokener = must_exist(json_tokener_new());

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);

    AUTO_JSON json_object *array = json_tokener_parse_ex(tokener, arguments, -1);

    json_tokener_free(tokener);
    for (size_t i = 0; i < json_count(array); i++)
        if (!json_object_is_type(json_item(array, i), json_type_string))
            return false;
    json_for_each(item, array)
        strlist_add(argv, json_object_get_string(item));
    return array;
}

/* The length of the word at `text`, with its quotes. */
static size_t raw_word_length(const char *text)
{
    size_t length = 0;

    for (char quote = 0; text[length] && (quote || !strchr(BLANKS, text[length])); length++) {
        if (text[length] == '\\' && quote != '\'' && text[length + 1])
            length++;
        else if (text[length] == quote)
            quote = 0;
        else if (!quote && strchr("\"'", text[length]))
            quote = text[length];
    }
    return length;
}

static int read_heredoc_body(struct reader *reader, const char *name, bool strip_tabs,
                             struct dockerfile_instruction *instruction)
{
    AUTO_TEXT struct text body = {0};

    for (;;) {
        AUTO_FREE char *line = next_line(reader);

        if (!line)
            return error_set(
                reader->error, EINVAL,
                "the heredoc has no closing line: \"%.60s\" alone, without even blanks", name);

        const char *content = line + (strip_tabs ? strspn(line, "\t") : 0);

        if (same_string(content, name))
            break;
        text_addf(&body, "%s\n", content);
    }
    strlist_push(&instruction->heredocs, text_take(&body));
    return 0;
}

/* Reads a body if `word` opens one, as <<EOF, <<-"EOF", << EOF and 3<<EOF do. */
static int read_heredoc(struct reader *reader, const char *word,
                        struct dockerfile_instruction *instruction)
{
    word += strspn(word, DIGITS);
    if (!starts_with(word, "<<"))
        return 0;

    bool strip_tabs = word[2] == '-';
    const char *start = strip_tabs ? word + 3 : skip_blanks(word + 2);
    AUTO_FREE char *quoted = xstrndup(start, raw_word_length(start));
    AUTO_STRLIST struct strlist name = {0};

    shell_split(quoted, '\\', NULL, &name);
    if (name.count != 1 || strchr(quoted, '<'))
        return 0;
    return read_heredoc_body(reader, name.items[0], strip_tabs, instruction);
}

static int read_heredocs(struct reader *reader, struct dockerfile_instruction *instruction)
{
    enum dockerfile_keyword keyword = instruction->keyword;
    bool in_arithmetic = false; /* where << is a shift */
    int code = 0;

    if (instruction->exec_form ||
        (keyword != DOCKERFILE_RUN && keyword != DOCKERFILE_COPY && keyword != DOCKERFILE_ADD))
        return 0;
    for (const char *at = instruction->arguments; *at && code == 0;) {
        size_t length = raw_word_length(at);

        if (!in_arithmetic)
            code = read_heredoc(reader, at, instruction);
        in_arithmetic |= memmem(at, length, "$((", 3) != NULL;
        in_arithmetic &= memmem(at, length, "))", 2) == NULL;
        at = skip_blanks(at + length);
    }
    return code;
}

static bool take_keyword(const char **text, enum dockerfile_keyword *keyword)
{
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
        *keyword = i < DOCKERFILE_OTHER ? i : DOCKERFILE_OTHER;
        if (take_word(text, keywords[i], BLANKS))
            return true;
    }
    return false;
}

static int parse_instruction(struct reader *reader, const char *at,
                             struct dockerfile_instruction *instruction)
{
    instruction->on_build = take_word(&at, "ONBUILD", BLANKS);
    if (!take_keyword(&at, &instruction->keyword))
        return error_set(reader->error, EINVAL, "unknown instruction \"%.*s\"",
                         (int)MIN(strcspn(at, BLANKS), 60), at);
    for (size_t length; starts_with(at, "--"); at = skip_blanks(at + length)) {
        length = raw_word_length(at);
        strlist_push(&instruction->flags, xstrndup(at, length));
    }
    instruction->arguments = xstrndup(at, trimmed_length(at));
    instruction->exec_form = parse_exec_form(instruction->arguments, &instruction->argv);
    return read_heredocs(reader, instruction);
}

static int check_position(struct dockerfile *dockerfile,
                          const struct dockerfile_instruction *instruction, struct error *error)
{
    bool opens_stage = instruction->keyword == DOCKERFILE_FROM;

    if (opens_stage && instruction->on_build)
        return error_set(error, EINVAL, "FROM cannot follow ONBUILD");
    dockerfile->stage_count += opens_stage;
    if (!dockerfile->stage_count && instruction->keyword != DOCKERFILE_ARG)
        return error_set(error, EINVAL, "only ARG may come before the first FROM");
    if (dockerfile->stage_count > DOCKERFILE_MAX_STAGES)
        return error_set(error, E2BIG, "more stages than the limit of %d", DOCKERFILE_MAX_STAGES);
    if (dockerfile->count > DOCKERFILE_MAX_INSTRUCTIONS)
        return error_set(error, E2BIG, "more instructions than the limit of %d",
                         DOCKERFILE_MAX_INSTRUCTIONS);
    return 0;
}

static int read_instruction(struct reader *reader)
{
    struct dockerfile *dockerfile = reader->dockerfile;
    AUTO_TEXT struct text joined = {0};
    int line = join_lines(reader, &joined);
    const char *text = skip_blanks(text_string(&joined));

    if (!*text)
        return 0;

    struct dockerfile_instruction *added = ARRAY_PUSH(dockerfile->instructions, dockerfile->count);
    int code = parse_instruction(reader, text, added);

    added->line = line;
    if (code == 0)
        code = check_position(dockerfile, added, reader->error);
    return code < 0 ? error_prefix(reader->error, code, "%s:%d: ", dockerfile->path, line) : 0;
}

int dockerfile_parse(const char *path, const char *text, int first_line,
                     struct dockerfile *dockerfile, struct error *error)
{
    struct reader reader = {text, first_line - 1, dockerfile, error};

    *dockerfile = (struct dockerfile){.path = xstrdup(path), .escape = '\\'};

    int code = read_directives(&reader);

    while (code == 0 && *reader.rest)
        code = read_instruction(&reader);
    if (code == 0 && !dockerfile->stage_count)
        return error_set(error, EINVAL, "%s: the Dockerfile has no FROM instruction", path);
    return code;
}

void dockerfile_free(struct dockerfile *dockerfile)
{
    array_for_each(instruction, dockerfile->instructions, dockerfile->count) {
        strlist_free(&instruction->flags);
        free(instruction->arguments);
        strlist_free(&instruction->argv);
        strlist_free(&instruction->heredocs);
    }
    free(dockerfile->instructions);
    free(dockerfile->path);
}
