#include "initlint/variables.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

bool expansion_spend(struct expansion *expansion, size_t bytes)
{
    expansion->spent += bytes;
    if (expansion->spent > EXPANSION_MAX_BYTES && !expansion->failure)
        expansion->failure = "the input expands to more than the limit of 16 MiB";
    return !expansion->failure;
}

void variables_set(struct variables *variables, const char *name, const char *value)
{
    if (!variables->values)
        variables->values = must_exist(json_object_new_object());
    json_set(variables->values, name, value ? must_exist(json_object_new_string(value)) : NULL);
}

static size_t name_length(const char *text)
{
    return isdigit((unsigned char)*text) ? 0 : strspn(text, ALNUM "_");
}

bool variables_is_assignment(const char *word)
{
    size_t length = name_length(word);

    return length > 0 && word[length] == '=';
}

void variables_assign(struct variables *variables, const char *word)
{
    AUTO_FREE char *name = xstrndup(word, name_length(word));

    if (variables_is_assignment(word))
        variables_set(variables, name, word + strlen(name) + 1);
}

const char *variables_get(const struct variables *variables, const char *name)
{
    for (; variables; variables = variables->outer) {
        json_object *value = json_get(variables->values, name);

        if (value)
            return json_object_get_string(value);
    }
    return NULL;
}

void variables_free(struct variables *variables)
{
    json_cleanup(&variables->values);
}

static void refuse_if_strict(const struct variables *variables, const char *failure)
{
    if (variables->strict && !variables->expansion->failure)
        variables->expansion->failure = failure;
}

/* `out` is NULL in a default that is not needed. */
static void emit(const struct variables *variables, struct text *out, const char *bytes,
                 size_t count)
{
    if (out && expansion_spend(variables->expansion, count))
        text_add_bytes(out, bytes, count);
}

static const char *expand_until(const struct variables *variables, const char *at, char end,
                                struct text *out, int depth)
{
    while (*at && *at != end) {
        if (*at == '$')
            at = variables_substitute(variables, at, out, depth);
        else if (!variables->compose && (*at == '"' || *at == '\''))
            at++;
        else
            emit(variables, out, at++, 1);
    }
    return at;
}

/* Reads what follows "${NAME", through the closing brace. */
static const char *apply_modifier(const struct variables *variables, const char *value,
                                  const char *at, struct text *out, int depth)
{
    bool is_set = value && (*at != ':' || *value);

    at += *at == ':';

    char modifier = *at;
    bool wants_word = (modifier == '-' && !is_set) || (modifier == '+' && is_set);

    if (!strchr("-+?}", modifier))
        refuse_if_strict(variables, "a ${...} has a form that Compose does not know");
    if (modifier == '?' && !is_set && out)
        refuse_if_strict(variables, "a required variable has no value: export it, or put it in "
                                    "the .env file");
    if (is_set && modifier != '+')
        emit(variables, out, value, strlen(value));
    at += modifier && modifier != '}';
    at = expand_until(variables, at, '}', wants_word ? out : NULL, depth + 1);
    if (!*at)
        refuse_if_strict(variables, "a ${ has no closing brace");
    return at + (*at != '\0');
}

const char *variables_substitute(const struct variables *variables, const char *at,
                                 struct text *out, int depth)
{
    bool braced = at[1] == '{';
    const char *start = at + 1 + braced;
    size_t length = name_length(start);

    if (depth > EXPANSION_MAX_DEPTH)
        variables->expansion->failure = "variables nest deeper than the limit of 32";
    if (!expansion_spend(variables->expansion, length))
        return at + strlen(at);
    if (length == 0) {
        if (braced)
            refuse_if_strict(variables, "a ${ is not followed by a variable's name");
        emit(variables, out, "$", 1);
        return at + 1 + (variables->compose && at[1] == '$');
    }

    AUTO_FREE char *name = xstrndup(start, length);
    const char *value = variables_get(variables, name);

    if (braced)
        return apply_modifier(variables, value, start + length, out, depth);
    if (value)
        emit(variables, out, value, strlen(value));
    return start + length;
}

char *variables_expand(const struct variables *variables, const char *text)
{
    struct text out = {0};

    expand_until(variables, text, '\0', &out, 0);
    return text_take(&out);
}
