#include "kernel/arguments.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"

/* A program gets its arguments as an array of at most so many words. */
#define WORDS_MAX 12
#define WORD_BYTES 8

struct argument {
    const struct btf *btf;
    const char *name;
    __u32 type;
};

static const struct btf_type *bare_type(const struct btf *btf, __u32 id)
{
    const struct btf_type *type = btf__type_by_id(btf, id);

    while (btf_is_mod(type) || btf_is_typedef(type))
        type = btf__type_by_id(btf, type->type);
    return type;
}

/* All numbers count as one type, since kernels widen them. */
static char *type_of(struct argument argument)
{
    const struct btf_type *type = bare_type(argument.btf, argument.type);
    bool is_pointer = btf_is_ptr(type);

    if (btf_is_int(type) || btf_is_any_enum(type))
        return xstrdup("number");
    if (is_pointer)
        type = bare_type(argument.btf, type->type);
    return xasprintf("%s%s", btf__name_by_offset(argument.btf, type->name_off),
                     is_pointer ? " pointer" : "");
}

/* Returns the argument's word, -ENOENT or -ENOTUNIQ. */
static int find_word(struct argument wanted, const struct btf *kernel,
                     const struct btf_type *function)
{
    /* A tracepoint's function starts with an argument that no program sees. */
    bool is_tracepoint = btf_is_typedef(function);
    const struct btf_type *prototype = btf__type_by_id(kernel, function->type);
    AUTO_FREE char *wanted_type = type_of(wanted);
    int found = -ENOENT;

    if (is_tracepoint)
        prototype = btf__type_by_id(kernel, prototype->type);
    for (int i = is_tracepoint, word = 0; i < btf_vlen(prototype) && word < WORDS_MAX; i++) {
        const struct btf_param *parameter = &btf_params(prototype)[i];
        struct argument offered = {kernel, btf__name_by_offset(kernel, parameter->name_off),
                                   parameter->type};
        AUTO_FREE char *type = type_of(offered);

        if (same_string(type, wanted_type)) {
            if (same_string(offered.name, wanted.name))
                return word;
            found = found == -ENOENT ? word : -ENOTUNIQ;
        }
        word += (int)howmany(MAX(btf__resolve_size(kernel, offered.type), 1), WORD_BYTES);
    }
    return found;
}

int arguments_place(const struct btf *ours, const char *program, const struct btf *kernel,
                    __u32 function, struct btf *extract, struct error *error)
{
    const struct btf_type *hook = btf__type_by_id(kernel, function);
    AUTO_FREE char *name = xasprintf("%s_arguments", program);
    int declared = btf__find_by_name_kind(ours, name, BTF_KIND_STRUCT);
    unsigned taken = 0;

    if (declared < 0)
        return error_set(error, EINVAL, "%s does not declare its arguments", program);

    const struct btf_type *slots = btf__type_by_id(ours, declared);
    int word_type = btf__add_int(extract, "word", WORD_BYTES, 0);
    int r = word_type < 0 ? word_type : btf__add_struct(extract, name, WORDS_MAX * WORD_BYTES);

    for (int i = 0; r >= 0 && i < btf_vlen(slots); i++) {
        /* A union of the declaration and the word that is read in its place. */
        const struct btf_member *slot = btf_members(bare_type(ours, btf_members(slots)[i].type));
        struct argument wanted = {ours, btf__name_by_offset(ours, slot[0].name_off), slot[0].type};
        int word = find_word(wanted, kernel, hook);

        if (word < 0 || taken & 1U << word) {
            AUTO_FREE char *type = type_of(wanted);

            return error_set(error, ENOEXEC, "this kernel's hook %s has %s for \"%s\" (a %s).",
                             btf__name_by_offset(kernel, hook->name_off),
                             word == -ENOTUNIQ ? "several arguments that could stand"
                                               : "no argument",
                             wanted.name, type);
        }
        taken |= 1U << word;
        r = btf__add_field(extract, btf__name_by_offset(ours, slot[1].name_off), word_type,
                           word * WORD_BYTES * NBBY, 0);
    }
    return r < 0 ? error_set(error, r, "cannot describe %s: %s", name, strerror(-r)) : 0;
}
