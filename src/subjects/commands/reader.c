#include "subjects/commands/reader.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "layout.h"
#include "policy/glob.h"
#include "subjects/commands/book.h"
#include "subjects/commands/words.h"

/* The keys of enum pattern_list come first. */
enum key {
    KEY_IGNORE_CASE = PATTERN_LISTS,
    KEY_SCRIPTS,
    KEY_CLUSTERS,
    KEY_MULTI_CALL,
    KEY_CHILDREN,
    KEY_ID,
    KEY_BECAUSE,
    KEY_WAIVABLE,
    KEY_MATCH,
    KEY_EXAMPLES,
    KEYS,
};

#define PATTERN_KEYS                                                                               \
    [PATTERN_PROGRAM] = "program", [PATTERN_EXCEPT_PROGRAM] = "except-program",                    \
    [PATTERN_SUBCOMMAND] = "subcommand", [PATTERN_EXCEPT_SUBCOMMAND] = "except-subcommand",        \
    [PATTERN_ARGS] = "args", [PATTERN_WITH] = "with", [PATTERN_UNLESS] = "unless",                 \
    [PATTERN_VALUE_OPTIONS] = "value-options", [KEY_IGNORE_CASE] = "ignore-case",                  \
    [KEY_SCRIPTS] = "scripts", [KEY_CLUSTERS] = "clusters"

static const char *const pattern_keys[KEYS] = {PATTERN_KEYS};
static const char *const fetcher_keys[KEYS] = {PATTERN_KEYS, [KEY_CHILDREN] = "children"};
static const char *const rule_keys[KEYS] = {
    PATTERN_KEYS,
    [KEY_ID] = "id",
    [KEY_BECAUSE] = "because",
    [KEY_WAIVABLE] = "waivable",
    [KEY_MATCH] = "match",
    [KEY_EXAMPLES] = "examples",
};
static const char *const interpreter_keys[KEYS] = {
    [PATTERN_PROGRAM] = "program",
    [PATTERN_VALUE_OPTIONS] = "value-options",
    [PATTERN_MODULE_OPTIONS] = "module-options",
    [PATTERN_CODE_OPTIONS] = "code-options",
    [KEY_CLUSTERS] = "clusters",
    [KEY_MULTI_CALL] = "multi-call",
};
static const char *const example_keys[] = {"deny", "allow"};

static const struct map_shape pattern_shape = {"a pattern", pattern_keys, KEYS, MAP_INNER};
static const struct map_shape fetcher_shape = {"a fetcher", fetcher_keys, KEYS, MAP_INNER};
static const struct map_shape rule_shape = {"a command rule", rule_keys, KEYS, MAP_INNER};
static const struct map_shape interpreter_shape = {"an interpreter", interpreter_keys, KEYS,
                                                   MAP_INNER};
static const struct map_shape example_shape = {"\"examples\"", example_keys, 2, MAP_INNER};

static int check_globs(enum pattern_list list, const char *text, struct error *error)
{
    AUTO_STRLIST struct strlist globs = {0};
    bool last;
    int result = glob_check(text, error);

    if (result < 0)
        return result;
    if (list == PATTERN_PROGRAM)
        result = words_of_program(text, &globs, error);
    if (list == PATTERN_SUBCOMMAND || list == PATTERN_EXCEPT_SUBCOMMAND)
        result = words_of_subcommand(text, &globs, &last, error);
    if (list == PATTERN_EXCEPT_PROGRAM && strchr(text, '/'))
        result = error_set(error, EINVAL, "except-program takes a name without a slash");
    for (size_t i = 0; result == 0 && i < globs.count; i++)
        result = glob_check(globs.items[i], error);
    return result;
}

static int check_item(const struct reader *reader, enum pattern_list list, const struct node *item)
{
    int result = reader_check_slips(reader, item);

    if (result < 0)
        return result;
    if (list == PATTERN_PROGRAM && item->plain && strchr(item->text, ' '))
        return reader_error(reader, item,
                            "the program \"%.200s\" has a space; move its arguments to "
                            "\"subcommand\", or put it in quotes if that is its name",
                            item->text);
    return reader_locate(reader, item, check_globs(list, item->text, reader->error));
}

static int read_globs(const struct reader *reader, const struct field *field,
                      enum pattern_list list, struct strlist *globs)
{
    bool is_condition = list == PATTERN_PROGRAM || list == PATTERN_SUBCOMMAND ||
                        list == PATTERN_ARGS || list == PATTERN_WITH;
    struct node_span span;
    int result = reader_list(reader, field, NODE_SCALAR, &span);

    if (result == 0 && field->key && !span.count && (is_condition || node_is_blank(field->value)))
        return reader_error(reader, field->key, "\"%s\" is empty", field->key->text);
    for (size_t i = 0; result == 0 && i < span.count; i++) {
        result = check_item(reader, list, span.items[i]);
        strlist_add(globs, span.items[i]->text);
    }
    return result;
}

static int read_scripts(const struct reader *reader, struct field field, bool *pass)
{
    const char *text = "match";
    int result = reader_text(reader, field, &text);

    *pass = strcasecmp(text, "pass") == 0;
    if (result < 0 || *pass || strcasecmp(text, "match") == 0)
        return result;
    return reader_error(reader, field.value, "scripts: expected pass or match, not \"%.100s\"",
                        text);
}

static int read_pattern(const struct reader *reader, const struct node *map,
                        const struct field *fields, struct policy_pattern *pattern)
{
    bool clusters = true;
    int result = 0;

    pattern->origin = reader_origin(reader, map);
    if (!fields[PATTERN_PROGRAM].key)
        return reader_error(reader, map, "the key \"program\" is missing");
    for (size_t list = 0; result == 0 && list < PATTERN_LISTS; list++)
        result = read_globs(reader, &fields[list], list, &pattern->lists[list]);
    if (result == 0)
        result = reader_bool(reader, fields[KEY_IGNORE_CASE], &pattern->ignore_case);
    if (result == 0)
        result = reader_bool(reader, fields[KEY_MULTI_CALL], &pattern->multi_call);
    if (result == 0)
        result = reader_bool(reader, fields[KEY_CLUSTERS], &clusters);
    pattern->no_clusters = !clusters;
    return result < 0 ? result : read_scripts(reader, fields[KEY_SCRIPTS], &pattern->scripts_pass);
}

static struct policy_pattern *add_pattern(struct policy *policy, size_t rule)
{
    struct policy_pattern *pattern =
        ARRAY_PUSH(book_of(policy)->patterns, book_of(policy)->pattern_count);

    pattern->rule = rule;
    return pattern;
}

/* A key beside `match` holds for each of its patterns. */
static int share_keys(const struct reader *reader, const struct field *shared, struct field *fields)
{
    for (size_t key = 0; key < KEYS; key++) {
        if (!shared[key].key || !pattern_keys[key])
            continue;
        if (fields[key].key)
            return reader_error(reader, fields[key].key,
                                "the key \"%s\" is repeated; line %u sets it for every pattern",
                                fields[key].key->text, shared[key].key->line);
        fields[key] = shared[key];
    }
    return 0;
}

static int read_match(const struct reader *reader, struct policy *policy, size_t rule,
                      const struct field *shared)
{
    struct node_span maps;
    int result = reader_list(reader, &shared[KEY_MATCH], NODE_MAP, &maps);

    if (result == 0 && !maps.count)
        return reader_error(reader, shared[KEY_MATCH].key, "\"match\" is empty");
    for (size_t i = 0; result == 0 && i < maps.count; i++) {
        struct field fields[KEYS];

        result = reader_map(reader, maps.items[i], &pattern_shape, fields);
        if (result == 0)
            result = share_keys(reader, shared, fields);
        if (result == 0)
            result = read_pattern(reader, maps.items[i], fields, add_pattern(policy, rule));
    }
    return result;
}

static int read_example_list(const struct reader *reader, struct policy *policy, size_t rule,
                             const struct field *field, bool denied)
{
    struct node_span lines;
    int result = reader_list(reader, field, NODE_SCALAR, &lines);

    for (size_t i = 0; result == 0 && i < lines.count; i++) {
        const struct node *line = lines.items[i];
        struct policy_example *example =
            ARRAY_PUSH(book_of(policy)->examples, book_of(policy)->example_count);

        *example = (struct policy_example){
            .origin = reader_origin(reader, line),
            .rule = rule,
            .line = xstrdup(line->text),
            .denied = denied,
        };
        result = words_of_command(line->text, &example->argv, reader->error);
        if (result == 0 && !example->argv.count)
            result = error_set(reader->error, EINVAL, "an example is empty");
        result = reader_locate(reader, line, result);
    }
    return result;
}

static int read_examples(const struct reader *reader, struct policy *policy, size_t rule,
                         const struct node *map)
{
    struct field fields[ARRAY_SIZE(example_keys)];
    int result = reader_map(reader, map, &example_shape, fields);

    if (result == 0)
        result = read_example_list(reader, policy, rule, &fields[0], true);
    return result < 0 ? result : read_example_list(reader, policy, rule, &fields[1], false);
}

static bool is_rule_id(const char *id)
{
    for (const char *at = id; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == id || !strchr("-_.", *at)))
            return false;
    return *id && strlen(id) <= LG_RULE_ID_MAX;
}

/* Returns the number of the rule. A profile gives the built-in ones their commands, and a policy
 * may do so for service-control. */
static int claim_id(const struct policy_layer *layer, const char *id, struct error *error)
{
    struct policy *policy = layer->policy;
    int number = policy_find_rule(policy, id);

    if (layer->is_profile && number >= 0)
        return number;
    if (number < LG_BUILTIN_RULES && !policy_rule_is_original(id))
        number = -ENOENT;
    if (!is_rule_id(id))
        return error_set(error, EINVAL,
                         "bad id \"%.100s\": use up to %d letters, digits, \"-\", \"_\" and \".\"",
                         id, LG_RULE_ID_MAX);
    if (same_string(id, "all"))
        return error_set(error, EINVAL, "the id \"all\" is taken: it stands for every rule");
    if (number >= 0 && policy->rules[number].origin)
        return error_set(error, EEXIST, "the id \"%s\" is repeated; it is at %s too", id,
                         policy->rules[number].origin);
    if (number >= 0 && number != LG_RULE_SERVICE_CONTROL)
        return error_set(error, EEXIST, "the id \"%s\" is taken by a built-in rule", id);
    if (number < 0 && policy->rule_count == LG_RULES_MAX)
        return error_set(error, E2BIG, "more rules than the limit of %d", LG_RULES_MAX);
    return number >= 0 ? number : policy_add_rule(policy, id);
}

/* Joins the lines of a block scalar, since a reason is printed on one. */
static char *one_line(const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    struct text line = {0};

    for (char *rest = copy, *part; (part = strsep(&rest, "\r\n"));)
        if (*part)
            text_addf(&line, "%s%s", line.length ? " " : "", part);
    return text_take(&line);
}

static int read_rule_itself(const struct reader *reader, const struct field *fields,
                            struct policy_rule *rule)
{
    const char *because = "";
    int result = reader_text(reader, fields[KEY_BECAUSE], &because);

    if (result < 0)
        return result;
    if (!*because && !rule->because)
        because = "the policy forbids this command. Mock it, or switch the rule off with --allow.";
    if (*because) {
        free(rule->because);
        rule->because = one_line(because);
    }
    rule->state = RULE_ON;
    rule->origin = reader_origin(reader, fields[KEY_ID].key);
    return reader_bool(reader, fields[KEY_WAIVABLE], &rule->waivable);
}

static int read_rule(const struct reader *reader, const struct policy_layer *layer,
                     const struct node *map)
{
    struct policy *policy = layer->policy;
    struct field fields[KEYS];
    const char *id = NULL;
    int result = reader_map(reader, map, &rule_shape, fields);
    int rule;

    if (result == 0)
        result = reader_text(reader, fields[KEY_ID], &id);
    if (result < 0)
        return result;
    if (!id)
        return reader_error(reader, map, "the key \"id\" is missing");
    rule = reader_locate(reader, fields[KEY_ID].key, claim_id(layer, id, reader->error));
    if (rule < 0)
        return rule;
    policy->rules[rule].layer = layer->number;
    result = read_rule_itself(reader, fields, &policy->rules[rule]);
    if (result == 0)
        result = fields[KEY_MATCH].key
                     ? read_match(reader, policy, rule, fields)
                     : read_pattern(reader, map, fields, add_pattern(policy, rule));
    return result < 0 ? result : read_examples(reader, policy, rule, fields[KEY_EXAMPLES].value);
}

int commands_read_rules(const struct reader *reader, const struct policy_layer *layer,
                        const struct field *field)
{
    struct node_span maps;
    int result = reader_list(reader, field, NODE_MAP, &maps);

    for (size_t i = 0; result == 0 && i < maps.count; i++)
        result = read_rule(reader, layer, maps.items[i]);
    return result;
}

int commands_read_interpreters(const struct reader *reader, const struct policy_layer *layer,
                               const struct field *field)
{
    struct node_span maps;
    int result = reader_list(reader, field, NODE_MAP, &maps);

    for (size_t i = 0; result == 0 && i < maps.count; i++) {
        struct policy_pattern *pattern = add_pattern(layer->policy, 0);
        struct field fields[KEYS];

        pattern->interpreter = true;
        result = reader_map(reader, maps.items[i], &interpreter_shape, fields);
        if (result == 0)
            result = read_pattern(reader, maps.items[i], fields, pattern);
    }
    return result;
}

static int read_roles(const struct reader *reader, struct policy *policy, const struct field *field,
                      enum lg_role role)
{
    struct node_span maps;
    int result = reader_list(reader, field, NODE_MAP, &maps);

    for (size_t i = 0; result == 0 && i < maps.count; i++) {
        struct policy_pattern *pattern = add_pattern(policy, 0);
        bool hands_on = role == LG_ROLE_FETCHES;
        struct field fields[KEYS];

        result =
            reader_map(reader, maps.items[i], hands_on ? &fetcher_shape : &pattern_shape, fields);
        if (result == 0)
            result = reader_bool(reader, fields[KEY_CHILDREN], &hands_on);
        if (result == 0)
            result = read_pattern(reader, maps.items[i], fields, pattern);
        pattern->roles = role | (hands_on ? LG_ROLE_HANDS_ON : 0);
    }
    return result;
}

int commands_read_fetchers(const struct reader *reader, const struct policy_layer *layer,
                           const struct field *field)
{
    return read_roles(reader, layer->policy, field, LG_ROLE_FETCHES);
}

int commands_read_tests(const struct reader *reader, const struct policy_layer *layer,
                        const struct field *field)
{
    return read_roles(reader, layer->policy, field, LG_ROLE_TESTS);
}
