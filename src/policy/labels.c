#include "policy/labels.h"

#include <string.h>

#include "base/text.h"

#define OPERAND_MAX 64

/* A word with = may hold a value, so no message repeats it. */
int labels_add_variable(const struct policy_layer *layer, const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "=*?[$ "))
        return error_set(error, EINVAL, "expected the exact name of a variable");
    strlist_add(&layer->policy->label_variables, name);
    return 0;
}

int labels_add_operand(const struct policy_layer *layer, const char *pair, struct error *error)
{
    size_t length = strcspn(pair, "=/*?[");
    uint64_t number = 0;

    if (!length || pair[length] != '=' ||
        parse_number(pair + length + 1, OPERAND_MAX, &number) < 0 || !number)
        return error_set(error, EINVAL,
                         "expected a script's exact name, and a number from 1 to %d, not "
                         "\"%.200s\"",
                         OPERAND_MAX, pair);
    strlist_add(&layer->policy->label_operands, pair);
    return 0;
}
