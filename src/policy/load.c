#include "policy/load.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/file.h"
#include "policy/inherited.h"
#include "policy/layer.h"
#include "policy/paths.h"
#include "policy/profiles.h"
#include "policy/reader.h"
#include "policy/suggest.h"

#define KEYS_MAX 32
#define PAIRS_MAX 1000

enum top_key {
    KEY_VERSION,
    KEY_EXTENDS,
    KEY_SCHEMA, /* for editors */
    OWN_KEYS,
};

/* The keys of the file's top, or of one section, and what a map gives for them. */
struct section {
    const char *keys[KEYS_MAX];
    struct field fields[KEYS_MAX];
    size_t count;
    struct strlist names; /* that `keys` point at */
};

/* A file or a profile. Each but the last extends the next. */
struct link {
    char *dir;
    const struct profile *profile;
    struct stat status;
    struct document document; /* whose name is ours to free */
    struct section top;
};

struct chain {
    const struct policy_source *source;
    struct error *error;
    struct link links[POLICY_EXTENDS_MAX + 4]; /* with room for the profiles */
    size_t count;
    size_t bytes;
    struct reader_totals totals;
};

static void chain_free(struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        free((char *)chain->links[i].document.name);
        free(chain->links[i].dir);
        document_free(&chain->links[i].document);
        strlist_free(&chain->links[i].top.names);
    }
}

static struct reader reader_of(struct chain *chain, const struct link *link)
{
    return (struct reader){&link->document, chain->error, &chain->totals};
}

static size_t key_index(const struct section *section, const char *key)
{
    size_t i = 0;

    while (i < section->count && !same_string(section->keys[i], key))
        i++;
    return i;
}

static char *top_key_of(const struct setting *setting)
{
    return xstrndup(setting->name, strcspn(setting->name, "."));
}

static const char *inner_key_of(const struct setting *setting)
{
    const char *dot = strchr(setting->name, '.');

    return dot ? dot + 1 : setting->name;
}

/* Reads the section with that name, or the top of the file for NULL. */
static int read_section(const struct reader *reader, const struct node *map, const char *name,
                        struct section *section)
{
    AUTO_FREE char *what = name ? xasprintf("\"%s\"", name) : xstrdup("a policy");

    for_each_setting(setting)
    {
        AUTO_FREE char *top = top_key_of(setting);
        const char *key = name ? inner_key_of(setting) : top;

        if (setting->form == SETTING_FACT || (name && !same_string(top, name)) ||
            key_index(section, key) < section->count)
            continue;
        strlist_add(&section->names, key);
        section->keys[section->count++] = section->names.items[section->names.count - 1];
    }
    return reader_map(
        reader, map,
        &(struct map_shape){what, section->keys, section->count, name ? MAP_SECTION : MAP_TOP},
        section->fields);
}

/* Comes before all other keys, which a newer version may have changed. */
static int check_version(const struct reader *reader, struct field field)
{
    const char *text = NULL;
    uint64_t version = 0;
    int result = reader_text(reader, field, &text);

    if (result < 0 || !field.value)
        return result;
    if (parse_number(text, UINT32_MAX, &version) < 0 || version == 0)
        return reader_error(reader, field.value, "version: expected %d, not \"%.100s\"",
                            POLICY_VERSION, text);
    if (version > POLICY_VERSION)
        return reader_error(reader, field.value,
                            "version %s needs a newer liveguard-bpf; this one reads version %d",
                            text, POLICY_VERSION);
    return 0;
}

static struct field find_version(const struct node *root)
{
    for (size_t i = 0; root && root->kind == NODE_MAP && i < root->count; i += 2)
        if (root->items[i]->text && same_string(root->items[i]->text, "version"))
            return (struct field){root->items[i], root->items[i + 1]};
    return (struct field){0};
}

static int parse_link(struct chain *chain, struct link *link, const char *bytes, size_t count)
{
    struct reader reader = reader_of(chain, link);
    int result = document_parse(&link->document, bytes, count, false, chain->error);

    link->top = (struct section){
        .keys = {"version", "extends", "$schema"},
        .count = OWN_KEYS,
    };
    if (result == 0)
        result = check_version(&reader, find_version(link->document.root));
    if (result == 0)
        result = read_section(&reader, link->document.root, NULL, &link->top);
    return result < 0 ? result : check_version(&reader, link->top.fields[KEY_VERSION]);
}

static int add_profile(struct chain *chain, const struct profile *profile)
{
    struct link *link = &chain->links[chain->count++];

    link->document.name = xasprintf("profile %s", profile->name);
    link->profile = profile;
    return parse_link(chain, link, profile->text, strlen(profile->text));
}

static int check_no_loop(const struct chain *chain, const struct link *link)
{
    for (const struct link *other = chain->links; other < link; other++)
        if (other->status.st_dev == link->status.st_dev &&
            other->status.st_ino == link->status.st_ino)
            return error_set(chain->error, ELOOP, "extends makes a loop back to %s",
                             other->document.name);
    if (chain->count > POLICY_EXTENDS_MAX)
        return error_set(chain->error, ELOOP, "extends goes deeper than the limit of %d files",
                         POLICY_EXTENDS_MAX);
    return 0;
}

/* Adds a link for the file and reads it. A file that is too large fails later, with its line. */
static int read_file(struct chain *chain, const char *path, struct text *content)
{
    struct link *link = &chain->links[chain->count++];
    AUTO_FREE char *absolute = NULL;
    int result = policy_path(path, NULL, chain->source->owner.home, &absolute, chain->error);

    link->document.name = xstrdup(path);
    if (result < 0)
        return result;
    /* What a file extends is nothing that the caller has started, and could be waiting for. */
    result = policy_file_read(path[0] == '~' ? absolute : path,
                              link == chain->links && policy_file_is_descriptor(absolute),
                              &link->status, content, chain->error);
    if (result < 0 && result != -EFBIG)
        return error_prefix(chain->error, result, "cannot read the policy %s: ", path);
    if (S_ISREG(link->status.st_mode) && !policy_file_is_descriptor(absolute))
        link->dir = path_parent(absolute);
    chain->bytes += content->length;
    if (result == 0 && chain->bytes > DOCUMENT_BYTES_MAX)
        return error_set(chain->error, EFBIG,
                         "together the files are larger than the limit of %u MiB",
                         DOCUMENT_BYTES_MAX >> 20);
    return check_no_loop(chain, link);
}

static int unknown_profile(const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    AUTO_TEXT struct text known = {0};

    suggestion_consider(&suggestion, PROFILE_DEFAULT);
    for (const struct profile *profile = profiles; profile->name; profile++) {
        suggestion_consider(&suggestion, profile->name);
        text_addf(&known, "%s%s", known.length ? ", " : "", profile->name);
    }
    return error_set(error, ENOENT, "unknown profile \"%.100s\"%s; the profiles are %s", name,
                     suggestion_hint(&suggestion), text_string(&known));
}

static int add_base_profile(struct chain *chain, const char *named)
{
    const char *name = chain->source->profile ?: named;
    const struct profile *profile = profile_find(name);

    return profile ? add_profile(chain, profile) : unknown_profile(name, chain->error);
}

/* Adds what the link extends, if anything. */
static int extend(struct chain *chain, const struct link *link)
{
    struct reader reader = reader_of(chain, link);
    const char *name = link->profile ? NULL : chain->source->fallback ?: PROFILE_DEFAULT;
    AUTO_TEXT struct text content = {0};
    AUTO_FREE char *path = NULL;
    int result = reader_text(&reader, link->top.fields[KEY_EXTENDS], &name);

    if (result < 0 || !name)
        return result;
    if (link->profile)
        return add_profile(chain, must_exist((void *)profile_find(name)));
    if (profile_find(name))
        return add_base_profile(chain, name);
    if (chain->source->content)
        return reader_locate(&reader, link->top.fields[KEY_EXTENDS].value,
                             unknown_profile(name, chain->error));
    result = policy_path(name, link->dir, chain->source->owner.home, &path, chain->error);
    if (result == 0)
        result = read_file(chain, path, &content);
    if (result == -ENOENT && !strpbrk(name, "./"))
        unknown_profile(name, chain->error);
    if (result < 0)
        return reader_locate(&reader, link->top.fields[KEY_EXTENDS].value, result);
    return parse_link(chain, &chain->links[chain->count - 1], text_string(&content),
                      content.length);
}

static int add_first(struct chain *chain)
{
    const struct policy_source *source = chain->source;
    AUTO_TEXT struct text content = {0};
    int result;

    if (!source->file)
        return add_base_profile(chain, source->fallback ?: PROFILE_DEFAULT);
    if (source->content) {
        chain->links[chain->count++].document.name = xstrdup(source->file);
        return parse_link(chain, chain->links, source->content, source->length);
    }
    result = read_file(chain, source->file, &content);
    return result < 0 ? result
                      : parse_link(chain, chain->links, text_string(&content), content.length);
}

static int apply_value(const struct reader *reader, const struct policy_layer *layer,
                       const struct setting *setting, const struct node *at, const char *value)
{
    if (layer_apply(layer, setting, value, reader->error) == 0)
        return 0;
    return reader_error(reader, at, "%s: %s", inner_key_of(setting), reader->error->text);
}

/* Bindings may also be a map from names to values. */
static int apply_pairs(const struct reader *reader, const struct policy_layer *layer,
                       const struct setting *setting, const struct node *map)
{
    AUTO_STRLIST struct strlist names = {0};
    int result = 0;

    for (size_t i = 0; result == 0 && i < map->count; i += 2) {
        const struct node *name = map->items[i];
        const struct node *value = map->items[i + 1];
        AUTO_FREE char *pair = NULL;

        if (!name->text || !value->text || strchr(name->text, '='))
            return reader_error(reader, name, "%s: expected NAME: VALUE", inner_key_of(setting));
        if (strlist_has(&names, name->text))
            return reader_error(reader, name, "the key \"%.100s\" is repeated", name->text);
        if (names.count == PAIRS_MAX)
            return reader_error(reader, name, "more names than the limit of %d", PAIRS_MAX);
        strlist_add(&names, name->text);
        pair = xasprintf("%s=%s", name->text, value->text);
        result = apply_value(reader, layer, setting, name, pair);
    }
    return result;
}

static int apply_field(const struct reader *reader, const struct policy_layer *layer,
                       const struct setting *setting, const struct field *field)
{
    struct node_span span;
    const char *text = NULL;
    int result;

    if (!field->key)
        return 0;
    if (setting->form == SETTING_NODE)
        return setting->read(reader, layer, field);
    if (setting_is_single(setting)) {
        result = reader_text(reader, *field, &text);
        return result < 0 ? result : apply_value(reader, layer, setting, field->value, text);
    }
    if (setting->form == SETTING_PAIRS && field->value->kind == NODE_MAP)
        return apply_pairs(reader, layer, setting, field->value);
    result = reader_list(reader, field, NODE_SCALAR, &span);
    for (size_t i = 0; result == 0 && i < span.count; i++) {
        /* The message would show a binding's value. */
        if (setting->form != SETTING_PAIRS)
            result = reader_check_slips(reader, span.items[i]);
        if (result == 0)
            result = apply_value(reader, layer, setting, span.items[i], span.items[i]->text);
    }
    return result;
}

static int apply_setting(const struct reader *reader, const struct policy_layer *layer,
                         const struct setting *setting, const struct section *top)
{
    AUTO_FREE char *key = top_key_of(setting);
    const struct field *field = &top->fields[key_index(top, key)];
    struct section section = {0};

    if (same_string(key, setting->name))
        return apply_field(reader, layer, setting, field);

    int result = read_section(reader, field->value, key, &section);

    if (result == 0)
        result = apply_field(reader, layer, setting,
                             &section.fields[key_index(&section, inner_key_of(setting))]);
    strlist_free(&section.names);
    return result;
}

static int apply_link(struct chain *chain, size_t index, struct policy *policy)
{
    const struct link *link = &chain->links[index];
    struct reader reader = reader_of(chain, link);
    struct policy_layer layer = {policy, link->dir, &chain->source->owner, chain->count - index,
                                 link->profile};
    int result = 0;

    for_each_setting(setting) if (result == 0 && setting->form != SETTING_FACT) result =
        apply_setting(&reader, &layer, setting, &link->top);
    if (link->profile) {
        policy->profile = link->profile->name;
        policy->extends_strict |= link->profile == profile_find("strict");
        inherited_note(&policy->inherited, &policy->values);
    }
    return result;
}

int policy_load(const struct policy_source *source, struct policy *policy, struct error *error)
{
    CLEANUP(chain_free) struct chain chain = {.source = source, .error = error};
    int result = add_first(&chain);

    policy_init(policy);
    policy->file = source->file ? xstrdup(source->file) : NULL;
    policy->program = source->program;
    policy->home = source->owner.home ? xstrdup(source->owner.home) : NULL;
    for (size_t i = 0; result == 0 && i < chain.count; i++)
        result = extend(&chain, &chain.links[i]);
    array_for_each(link, chain.links, chain.count)
        if (link->dir)
            strlist_push(&policy->files, path_join(link->dir, basename(link->document.name)));
    for (size_t i = chain.count; result == 0 && i-- > 0;)
        result = apply_link(&chain, i, policy);
    return result;
}

int policy_borrow_exceptions(const struct policy_owner *owner, struct policy *policy,
                             struct error *error)
{
    CLEANUP(policy_free) struct policy strict = {0};
    bool is_needed = false;

    for (size_t rule = 0; rule < LG_BUILTIN_RULES; rule++)
        is_needed |= policy->rules[rule].state == RULE_ON &&
                     !policy_rule_is_original(builtin_rules[rule].id);
    if (!is_needed || policy->extends_strict)
        return 0;

    int result =
        policy_load(&(struct policy_source){.profile = "strict", .owner = *owner}, &strict, error);

    strlist_add_all(&policy->inherited, &strict.inherited);
    for_each_setting(setting) if (setting->is_exception)
        strlist_add_all(values_of(&policy->values, setting), values_of(&strict.values, setting));
    SUBJECTS_TELL(borrow, policy, &strict);
    return result;
}
