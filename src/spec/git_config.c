#include "spec/git_config.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/git_files.h"

#define BLANKS " \t\r"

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
    const char *at = skip_bom(text);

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

static int add_file(struct git_config *config, struct strlist *seen, const char *directory,
                    const char *name, struct error *error);

/* Follows the includes among the settings from `first` on, which a file in `directory` gave. */
static int add_included(struct git_config *config, struct strlist *seen, const char *directory,
                        size_t first, struct error *error)
{
    int r = 0;

    for (size_t i = first, end = config->count; r == 0 && i < end; i++) {
        struct git_setting setting = config->items[i];

        if (setting.value && starts_with(setting.key, "include") && ends_with(setting.key, ".path"))
            r = add_file(config, seen, directory, setting.value, error);
    }
    return r;
}

/* As git does with the user's config, this passes over a file that the caller may not read. */
static int add_file(struct git_config *config, struct strlist *seen, const char *directory,
                    const char *name, struct error *error)
{
    const char *home = getenv("HOME");
    AUTO_FREE char *path =
        starts_with(name, "~/") && home ? path_join(home, name + 1) : path_from(directory, name);
    AUTO_FREE char *real = realpath(path, NULL);

    if (!real || eaccess(real, R_OK) < 0 || strlist_has(seen, real))
        return 0;
    strlist_add(seen, real);

    AUTO_FREE char *parent = path_parent(path);
    size_t first = config->count;
    int r = git_config_read("/", real, config, error);

    return r < 0 ? r : add_included(config, seen, parent, first, error);
}

int git_config_add_outer(const char *directory, struct git_config *config, struct error *error)
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    AUTO_FREE char *xdg = path_join(folder && *folder ? folder : "~/.config", "git/config");
    const char *files[] = {"/etc/gitconfig", xdg, "~/.gitconfig", getenv("GIT_CONFIG_GLOBAL")};
    AUTO_STRLIST struct strlist seen = {0};
    int r = add_included(config, &seen, directory, 0, error);

    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(files) && files[i]; i++)
        r = add_file(config, &seen, directory, files[i], error);
    return r;
}

void git_config_free(struct git_config *config)
{
    array_for_each(setting, config->items, config->count) {
        free(setting->key);
        free(setting->value);
    }
    free(config->items);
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
