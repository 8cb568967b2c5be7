#include "events/redact.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <paths.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "events/fleeting.h"
#include "policy/core_settings.h"
#include "sys/cached.h"

#define MASK "…"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define QUOTES "'\"`"
#define COMMAND_ENDS ";&|()\n"
#define WORD_ENDS COMMAND_ENDS " \t\r<>"
#define PART_ENDS "./_-:~^"

#define NAME_LENGTH_MAX 64
#define SCHEME_LENGTH_MAX 16
/* So short a text is no secret: a cluster of options, a signal's number, a count. */
#define SHORT_LENGTH 3
/* A port, unless an option comes before it, which might ask for a PIN. */
#define OPERAND_DIGITS 4

struct harmless harmless_for(const struct spec *spec, const struct spec_rule *rule, pid_t pid)
{
    struct harmless harmless = {spec, rule, {0}, {0}};
    AUTO_FREE char *link = xasprintf("/proc/%d/cwd", pid);
    char current[PATH_MAX] = "";

    if (readlink(link, current, sizeof(current) - 1) > 0 && *current == '/')
        strlist_add(&harmless.directories, current);
    if (spec->directory)
        strlist_add_once(&harmless.directories, spec->directory);
    strlist_for_each(root, &spec->own_checkouts)
        strlist_add_once(&harmless.directories, root);
    return harmless;
}

void harmless_free(struct harmless *harmless)
{
    strlist_free(&harmless->texts);
    strlist_free(&harmless->directories);
}

static bool is_made_of(const char *word, const char *letters, size_t length_max)
{
    return *word && !word[strspn(word, letters)] && strlen(word) <= length_max;
}

static bool is_name(const char *word)
{
    return is_made_of(word, ALNUM "_.@-", NAME_LENGTH_MAX);
}

static bool has_word(const struct strlist *words, const char *word)
{
    strlist_for_each(listed, words)
        if ((*listed | ' ') == (*word | ' ') && strcasecmp(listed, word) == 0)
            return true;
    return false;
}

static long shown_operands_of(const struct harmless *harmless, const char *program)
{
    long count = 0;

    strlist_for_each(pair, VALUES(harmless->spec, shown_operands))
        if (starts_with(pair, program) && pair[strlen(program)] == '=')
            count = strtol(pair + strlen(program) + 1, NULL, 10);
    return count;
}

static bool is_listed(const struct harmless *harmless, const char *word)
{
    return has_word(VALUES(harmless->spec, shown_words), word) ||
           shown_operands_of(harmless, word) ||
           (harmless->rule && has_word(&harmless->rule->words, word));
}

/* As in origin/main, HEAD~1 and ./... */
static bool has_listed_parts(const struct harmless *harmless, const char *word)
{
    AUTO_FREE char *copy = xstrdup(word);

    for (char *rest = copy, *part; (part = strsep(&rest, PART_ENDS));)
        if (*part && !is_made_of(part, DIGITS, 1) && !is_listed(harmless, part))
            return false;
    return true;
}

static bool has_listed_ending(const struct harmless *harmless, const char *word)
{
    AUTO_FREE char *glob = xasprintf("*%s", strrchr(word, '.') ?: "");

    return glob[1] && is_name(word) && has_word(VALUES(harmless->spec, shown_words), glob);
}

static bool is_in_event(const struct harmless *harmless, const char *word)
{
    strlist_for_each(text, &harmless->texts)
        for (const char *at = text; (at = strstr(at, word)); at++)
            if ((at == text || !isalnum((unsigned char)at[-1])) &&
                !isalnum((unsigned char)at[strlen(word)]))
                return true;
    return false;
}

static bool exists_in(const char *directory, const char *path)
{
    AUTO_FREE char *whole = path_join(directory, path);

    return cached_exists(whole);
}

static bool is_file(const struct harmless *harmless, const char *path)
{
    if (*path == '/')
        return cached_exists(path);
    if (starts_with(path, "~/") && harmless->spec->home)
        return exists_in(harmless->spec->home, path + 2);
    strlist_for_each(directory, &harmless->directories)
        if (exists_in(directory, path))
            return true;
    return false;
}

static bool is_program(const char *word)
{
    char path[] = _PATH_STDPATH;

    for (char *rest = path, *directory; is_name(word) && (directory = strsep(&rest, ":"));)
        if (exists_in(directory, word))
            return true;
    return false;
}

static bool is_known(const struct harmless *harmless, const char *word)
{
    return !*word || is_made_of(word, DIGITS ".", SHORT_LENGTH) || is_listed(harmless, word) ||
           is_in_event(harmless, word) || has_listed_parts(harmless, word) ||
           has_listed_ending(harmless, word) || is_file(harmless, word) || is_program(word);
}

/* The length of "NAME=" at the start of `word`, or 0. Base32 can end in = too. */
static size_t assignment_length(const struct harmless *harmless, const char *word)
{
    size_t length = strcspn(word, "=");
    AUTO_FREE char *name = xstrndup(word, length - (length && word[length - 1] == '+'));

    if (!word[length] || !*name || word[length + 1] == '=')
        return 0;

    bool is_variable = is_made_of(name, UPPER_CASE DIGITS "_.-", NAME_LENGTH_MAX) &&
                       (word[length + 1] || strchr(name, '_'));

    return is_variable || has_listed_parts(harmless, name) ? length + 1 : 0;
}

static size_t scheme_length(const char *word)
{
    size_t length = strspn(word, LOWER_CASE "+");

    return length && length <= SCHEME_LENGTH_MAX && starts_with(word + length, "://") ? length + 3
                                                                                      : 0;
}

/* Of FILE::NAME, up to its parameters, or else of the directories that are known. */
static size_t path_length(const struct harmless *harmless, const char *word)
{
    const char *colons = strstr(word, "::");
    AUTO_FREE char *start = xstrndup(word, colons ? (size_t)(colons - word) : strlen(word));
    size_t known = 0;

    if (colons && *start && is_file(harmless, start)) {
        known = strlen(start) + strspn(colons, ALNUM "_:");
        return known + (word[known] == '[');
    }
    for (char *slash = start + strspn(start, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (!is_known(harmless, start))
            break;
        known = slash + 1 - start;
    }
    return known;
}

/* A rule's *hermes* shows that much of a word that it matches. */
static bool add_matched_part(struct text *out, const struct harmless *harmless, const char *word)
{
    if (!harmless->rule)
        return false;
    strlist_for_each(glob, &harmless->rule->words) {
        const char *start = glob + strspn(glob, "*");
        AUTO_FREE char *part = xstrndup(start, strcspn(start, "*?[\\"));
        const char *at = *part ? strcasestr(word, part) : NULL;

        if (at && fnmatch(glob, word, FNM_CASEFOLD) == 0) {
            text_addf(out, "%s%.*s%s", at > word ? MASK : "", (int)strlen(part), at,
                      at[strlen(part)] ? MASK : "");
            return true;
        }
    }
    return false;
}

static void add_value(struct text *out, const struct harmless *harmless, const char *word)
{
    size_t shown = is_known(harmless, word) ? strlen(word)
                                            : assignment_length(harmless, word)
                                                  ?: scheme_length(word)
                                                         ?: path_length(harmless, word);

    text_add_bytes(out, word, shown);
    if (word[shown] && (shown || !add_matched_part(out, harmless, word)))
        text_add(out, MASK);
}

/* One command, as far as it has been read. */
struct command_line {
    const struct harmless *harmless;
    char *program; /* without its directory; NULL before the first word */
    char *previous;
    long operands; /* that may still be shown for their place alone */
};

static void command_line_free(struct command_line *line)
{
    free(line->program);
    free(line->previous);
    *line = (struct command_line){.harmless = line->harmless};
}

static void set_program(struct command_line *line, const char *word)
{
    replace_string(&line->program, xstrdup(basename(word)));
    line->operands = shown_operands_of(line->harmless, line->program);
}

/* What follows such a word is masked even if it is known: a password may be "postgres". */
static bool announces_secret(const struct command_line *line, const char *word)
{
    if (!word || strpbrk(word, "/="))
        return false;

    AUTO_FREE char *phrase = xasprintf("%s %s", line->program ?: "", word);

    strlist_for_each(glob, VALUES(line->harmless->spec, secret_signs))
        if (fnmatch(glob, strchr(glob, ' ') ? phrase : word, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool is_option_name(const struct harmless *harmless, const char *option)
{
    if (option[1] == '-')
        return !option[2] || (islower((unsigned char)option[2]) && is_name(option) &&
                              !fleeting_has_random_part(option));
    return is_made_of(option + 1, ALNUM, SHORT_LENGTH) || is_listed(harmless, option) ||
           has_listed_parts(harmless, option);
}

static void add_option(struct text *out, const struct command_line *line, const char *word)
{
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
    const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
    bool is_property = value && *value && *value != '=' && word[1] == 'D' && is_name(name);

    if (!is_property && !is_option_name(line->harmless, name)) {
        text_addf(out, "%.*s" MASK, isalpha((unsigned char)word[1]) ? 2 : 0, word);
        return;
    }
    text_addf(out, "%s%s", name, value ? "=" : "");
    if (value && (word[1] != '-' || announces_secret(line, name)))
        text_add(out, MASK);
    else if (value)
        add_value(out, line->harmless, value);
}

static void add_word(struct text *out, struct command_line *line, const char *word)
{
    bool follows_option = line->previous && *line->previous == '-' && !strchr(line->previous, '=');
    bool has_shown_place = *word != '-' && line->operands-- > 0;

    if (announces_secret(line, line->previous))
        text_add(out, MASK);
    else if (*word == '-')
        add_option(out, line, word);
    else if (!follows_option &&
             (is_made_of(word, DIGITS, OPERAND_DIGITS) ||
              (has_shown_place && is_name(word) && !fleeting_has_random_part(word))))
        text_add(out, word);
    else
        add_value(out, line->harmless, word);
    if (!line->program && !strchr(word, '='))
        set_program(line, word);
    replace_string(&line->previous, xstrdup(word));
}

/* What is in quotes or in $(...) belongs to the word. */
static size_t shell_word_length(const char *word)
{
    const char *at = word;
    int quote = 0;

    for (size_t depth = 0; *at && (quote || depth || !strchr(WORD_ENDS, *at)); at++) {
        if (*at == '\\' && at[1]) {
            at++;
        } else if (quote) {
            quote = *at == quote ? 0 : quote;
        } else if (strchr(QUOTES, *at)) {
            quote = (unsigned char)*at;
        } else if (*at == '$' && at[1] && strchr("({", at[1])) {
            depth++;
            at++;
        } else if (depth) {
            depth += (*at == '(') - (*at == ')' || *at == '}');
        }
    }
    return at - word;
}

static void add_script(struct text *out, const struct harmless *harmless, const char *script)
{
    CLEANUP(command_line_free) struct command_line line = {.harmless = harmless};

    while (*script) {
        AUTO_FREE char *word = xstrndup(script, shell_word_length(script));

        if (*word)
            add_word(out, &line, word);
        else
            text_add_bytes(out, script, 1);
        if (strchr(COMMAND_ENDS, *script))
            command_line_free(&line);
        script += *word ? strlen(word) : 1;
    }
}

/* A process may have put a title here, with its arguments in it. */
static void add_program(struct text *out, struct command_line *line, const char *word)
{
    size_t length = strspn(word, ALNUM "/._+@-");

    if (!word[length] || is_file(line->harmless, word))
        length = strlen(word);
    else if (word[length] == ':' && word[length + 1] == ' ')
        length++;
    else if (word[length] != ' ')
        length = 0;
    text_add_bytes(out, word, length);
    set_program(line, text_string(out));
    add_script(out, line->harmless, word + length);
}

static bool takes_script(const struct command_line *line)
{
    return ends_with(line->program, "sh") && line->previous && *line->previous == '-' &&
           is_made_of(line->previous + 1, LOWER_CASE, NAME_LENGTH_MAX) &&
           strchr(line->previous, 'c');
}

void redact_arguments(const struct harmless *harmless, const struct strlist *argv,
                      struct strlist *shown)
{
    CLEANUP(command_line_free) struct command_line line = {.harmless = harmless};

    strlist_for_each(word, argv) {
        AUTO_TEXT struct text out = {0};

        if (!line.program) {
            add_program(&out, &line, word);
        } else if (takes_script(&line)) {
            add_script(&out, harmless, word);
            replace_string(&line.previous, NULL);
        } else {
            add_word(&out, &line, word);
        }
        strlist_add(shown, text_string(&out));
    }
}

char *redact_value(const struct harmless *harmless, const char *value)
{
    AUTO_TEXT struct text out = {0};

    add_value(&out, harmless, value);
    return xstrdup(text_string(&out));
}
