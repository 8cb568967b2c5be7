#include "initlint/dotenv.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "initlint/source.h"

#define BLANKS " \t"

/* A quoted value may span lines. */
static char *read_quoted(const char **at)
{
    char quote = **at;
    struct text value = {0};

    for ((*at)++; **at && **at != quote; (*at)++) {
        *at += (*at)[0] == '\\' && (*at)[1] == quote;
        text_add_bytes(&value, *at, 1);
    }
    return text_take(&value);
}

static char *read_unquoted(const char *at)
{
    size_t length = strcspn(at, "\n");
    const char *comment = memmem(at, length, " #", 2);

    if (comment)
        length = comment - at;
    while (length && strchr(BLANKS, at[length - 1]))
        length--;
    return xstrndup(at, length);
}

/* Returns a position on the assignment's last line. */
static const char *read_assignment(const char *at, struct variables *variables)
{
    if (starts_with(at, "export "))
        at += strlen("export") + strspn(at + strlen("export"), BLANKS);

    AUTO_FREE char *name = xstrndup(at, strcspn(at, BLANKS "=:#\n"));

    at += strlen(name);
    at += strspn(at, BLANKS);
    if (*at != '=' && *at != ':')
        return at;
    at += 1 + strspn(at + 1, BLANKS);

    bool is_literal = *at == '\'';
    AUTO_FREE char *written = is_literal || *at == '"' ? read_quoted(&at) : read_unquoted(at);
    AUTO_FREE char *expanded = variables_expand(variables, written);

    if (!getenv(name))
        variables_set(variables, name, is_literal ? written : expanded);
    return at;
}

int dotenv_load(const char *dir, struct variables *variables, struct error *error)
{
    AUTO_FREE char *path = source_resolve(dir, ".env");
    AUTO_TEXT struct text text = {0};
    struct stat status;

    for (char **entry = environ; *entry; entry++)
        variables_assign(variables, *entry);
    /* A Python virtual environment often has this name too. */
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;

    int code = source_read(path, &text, error);

    for (const char *at = text_string(&text); *(at += strspn(at, BLANKS "\n"));)
        at = strchrnul(read_assignment(at, variables), '\n');
    if (code == 0 && !expansion_spend(variables->expansion, text.length))
        return error_set(error, E2BIG, "%s: %s", path, variables->expansion->failure);
    return code;
}
