/*
 * One row says all about a setting. From it follow its key in a policy, its flag, its schema, its
 * place in a guard's record and maps, and what `check`, `status`, hints and `learn` say of it.
 */
#pragma once

#include <linux/types.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

#define SETTINGS_MAX 96

struct field;
struct json_object;
struct lesson;
struct mounts;
struct policy_layer;
struct reader;
struct spec;

enum setting_form {
    SETTING_LIST,
    SETTING_PAIRS, /* a list of NAME=VALUE, or a map */
    SETTING_TEXT,
    SETTING_BOOL,
    SETTING_NODE, /* `read` takes the YAML as it is */
    SETTING_FACT, /* no policy sets it: a list that a survey has found, for the guard's record */
};

struct setting {
    const char *name; /* "write.allow" */
    enum setting_form form;
    const char *help;
    const char *schema;   /* JSON, where the form does not say all */
    const char *fallback; /* of a text or a bool */
    struct {
        const char *name;
        const char *value; /* "PATH"; NULL for a switch */
        const char *help;
    } flag;

    /* A value passes `check`, and then goes through `add`, or else into the list as it is. */
    int (*check)(const char *value, struct error *error);
    int (*add)(const struct policy_layer *layer, const char *value, struct strlist *list,
               struct error *error);
    int (*read)(const struct reader *reader, const struct policy_layer *layer,
                const struct field *field);
    __u32 turns_on; /* RULE_BIT()s */
    bool keeps_repeats;
    bool is_exception; /* a rule that is switched on alone gets these entries from `strict` */
    bool is_secret;    /* the values of its pairs are never shown, and stay out of the record */

    /* For the hooks: each entry as a mark of this kind, or all as a table of globs. */
    __u32 mark;
    __u64 (*hash)(const char *entry); /* by default, of the text */
    __u16 table;
    const char *separators;              /* that a star does not cross */
    char *(*glob_of)(const char *entry); /* NULL leaves it out; by default it is its own */

    /* `check --json` */
    bool is_unlisted;
    bool is_numeric;
    const char *listed_as;
    /* `status`: "GROUP.KEY" or "KEY" in its JSON, and the words before the user's own entries. */
    const char *status;
    const char *title;
    /* Whether a path still leads to what was protected: 1, 0 or a failure. */
    int (*still_holds)(const struct spec *spec, const struct mounts *mounts, const char *path,
                       struct error *error);
    /* `protect` and `unprotect` */
    int (*amend)(struct spec *spec, bool adds, const char *entry, struct error *error);

    /* For a hint: what an entry opens. For `learn`: why a person must decide on one, or NULL. */
    const char *opens;
    const char *doubt;
    /* Whether a policy with this set of entries allows the lesson. By default, if it has it. */
    bool (*allows)(struct json_object *entries, const char *home, const struct lesson *lesson);
};

static inline bool setting_is_single(const struct setting *setting)
{
    return setting->form == SETTING_TEXT || setting->form == SETTING_BOOL;
}

#define RULE_BIT(name) (1U << LG_RULE_##name)

/* The subjects' settings and then the core's, in the order in which a layer applies them. */
const struct setting *setting_at(size_t index);
#define for_each_setting(name)                                                                     \
    for (size_t name##_index = 0, name##_once = 1; name##_once; name##_once = 0)                   \
        for (const struct setting *name; ((name) = setting_at(name##_index)); name##_index++)
/* NULL if there is none. */
const struct setting *setting_find(const char *name);

/* What a policy or a guard holds for each setting. A text or a bool is a list of at most one. */
struct values {
    struct strlist lists[SETTINGS_MAX];
};

struct strlist *values_of(const struct values *values, const struct setting *setting);
/* Its fallback if it is not set. */
const char *values_text(const struct values *values, const struct setting *setting);
/* Takes an allocated string, or NULL for none. */
void values_set(struct values *values, const struct setting *setting, char *text);
/* As `check` and `status` show it. NULL for a text that is not set. */
struct json_object *values_json(const struct values *values, const struct setting *setting);
void values_free(struct values *values);

/* For a policy, a spec or flags, and the row NAME_setting. */
#define VALUES(holder, name) values_of(&(holder)->values, &name##_setting)
#define TEXT_OF(holder, name) values_text(&(holder)->values, &name##_setting)
#define IS_SET(holder, name) same_string(TEXT_OF(holder, name) ?: "", "true")
#define NUMBER_OF(holder, name) strtoll(TEXT_OF(holder, name) ?: "0", NULL, 10)
