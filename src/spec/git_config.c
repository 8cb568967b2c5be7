#include "spec/git_config.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "spec/git_files.h"

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *read_name(const char *at, const char *punctuation, struct text *name)
{
    for (; *at && (isalnum((unsigned char)*at) || strchr(punctuation, *at)); at++)
        text_addf(name, "%c", tolower((unsigned char)*at));
    return at;
}

/* `at` follows the bracket. */
static const char *read_section(const char *at, struct text *section)
{
    text_free(section);
    at = read_name(at, "-.", section);
    at += strspn(at, BLANKS);
    if (*at == '"') {
        text_add(section, ".");
        for (at++; *at && !strchr("\"\n", *at); at++) {
            at += *at == '\\' && at[1];
            text_add_bytes(section, at, 1);
        }
        at += *at == '"';
    }
    return at + (*at == ']');
}

static char unescaped(char letter)
{
    return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'b' ? '\b' : letter);
}

static const char *read_value(const char *at, char **value)
{
    AUTO_TEXT struct text text = {0};
    size_t kept = 0;
    bool quoted = false;

    for (; *at && *at != '\n' && (quoted || !strchr("#;", *at)); at++) {
        if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n")) {
            at = strchr(at, '\n');
        } else if (!quoted && strchr(BLANKS, *at)) {
            text_add_bytes(&text, at, text.length > 0);
            continue;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '\\' && at[1]) {
            text_addf(&text, "%c", unescaped(*++at));
        } else {
            text_add_bytes(&text, at, 1);
        }
        kept = text.length;
    }
    *value = xstrndup(text_string(&text), kept);
    return at;
}

static const char *read_setting(const char *at, const char *section, struct git_setting *setting)
{
    struct text key = {0};

    text_addf(&key, "%s.", section);
    at = read_name(at, "-", &key);
    at += strspn(at, BLANKS);
    setting->key = text_take(&key);
    return *at == '=' ? read_value(at + 1, &setting->value) : at;
}

void git_config_parse(const char *text, struct git_config *config)
{
    AUTO_TEXT struct text section = {0};
    const char *at = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);

    while (*(at += strspn(at, BLANKS "\n"))) {
        if (*at == '[') {
            at = read_section(at + 1, &section);
            continue;
        }
        if (isalpha((unsigned char)*at))
            at = read_setting(at, text_string(&section), ARRAY_PUSH(config->items, config->count));
        at += strcspn(at, "\n");
    }
}

int git_config_read(const char *directory, const char *name, struct git_config *config,
                    struct error *error)
{
    AUTO_TEXT struct text content = {0};
    int r = git_read_file(directory, name, &content, error);

    if (r == 0)
        git_config_parse(text_string(&content), config);
    return r;
}

void git_config_free(struct git_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        free(config->items[i].key);
        free(config->items[i].value);
    }
    free(config->items);
    *config = (struct git_config){0};
}

const struct git_setting *git_config_find(const struct git_config *config, const char *key)
{
    for (size_t i = config->count; i-- > 0;)
        if (same_string(config->items[i].key, key))
            return &config->items[i];
    return NULL;
}

char *git_subsection(const char *key, const char *section, const char *name)
{
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');

    if (first == last || first != key + strlen(section) || !starts_with(key, section) ||
        !same_string(last + 1, name))
        return NULL;
    return xstrndup(first + 1, last - first - 1);
}

bool git_setting_is_true(const struct git_setting *setting)
{
    if (!setting || !setting->value)
        return setting != NULL;
    return !strcasecmp(setting->value, "true") || !strcasecmp(setting->value, "yes") ||
           !strcasecmp(setting->value, "on") || strtol(setting->value, NULL, 0) != 0;
}
