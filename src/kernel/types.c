#include "kernel/types.h"

#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/file.h"

struct extract {
    const struct btf *kernel;
    struct btf *btf;
    int *ids; /* by the kernel's id */
    int result;
};

/* The member, or else the one type that this one refers to. NULL past the last. */
static __u32 *reference_of(const struct btf_type *type, unsigned index)
{
    if (btf_is_composite(type))
        return index < btf_vlen(type) ? &btf_members(type)[index].type : NULL;
    if (btf_is_array(type) && index < 2)
        return index ? &btf_array(type)->index_type : &btf_array(type)->type;
    return (btf_is_typedef(type) || btf_is_mod(type)) && !index ? (__u32 *)&type->type : NULL;
}

/* A relocation never crosses a pointer, so what one points at is left out. */
/* NOLINTNEXTLINE(misc-no-recursion): no type holds itself */
static __u32 copy_type(struct extract *extract, __u32 id)
{
    if (!id || extract->ids[id] || extract->result < 0)
        return extract->ids[id];

    const struct btf_type *type = btf__type_by_id(extract->kernel, id);
    int copy = btf_is_ptr(type) ? btf__add_ptr(extract->btf, 0)
                                : btf__add_type(extract->btf, extract->kernel, type);

    if (copy < 0) {
        extract->result = copy;
        return 0;
    }
    for (unsigned i = 0; reference_of(type, i); i++) {
        __u32 inner = copy_type(extract, *reference_of(type, i));

        *reference_of(btf__type_by_id(extract->btf, copy), i) = inner;
    }
    return extract->ids[id] = copy;
}

/* NULL for a type that no relocation starts from. */
static const char *root_name(const struct btf *btf, __u32 id)
{
    const struct btf_type *type = btf__type_by_id(btf, id);

    return (btf_is_composite(type) || btf_is_any_enum(type)) && type->name_off
               ? btf__name_by_offset(btf, type->name_off)
               : NULL;
}

/* Ours may have a flavour, after three underscores. */
static void list_roots(const struct btf *ours, struct strlist *names)
{
    for (__u32 id = 1; id < btf__type_cnt(ours); id++) {
        const char *name = root_name(ours, id);
        const char *flavour = name ? strstr(name, "___") : NULL;

        if (name)
            strlist_push(names, flavour ? xstrndup(name, flavour - name) : xstrdup(name));
    }
    strlist_sort(names);
}

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(char *const *)item);
}

#define NOTE_CAST(type)                                                                            \
    if (same_string(name, #type))                                                                  \
        casts->type##_id = id;

int types_extract(const struct btf *kernel, const struct btf *ours, struct btf *btf, int file,
                  struct lg_casts *casts, struct error *error)
{
    __u32 count = btf__type_cnt(kernel), size;
    AUTO_FREE int *ids = xcalloc(count, sizeof(int));
    struct extract extract = {kernel, btf, ids, 0};
    AUTO_STRLIST struct strlist roots = {0};

    list_roots(ours, &roots);
    for (__u32 id = 1; id < count; id++) {
        const char *name = root_name(kernel, id);

        if (name && bsearch(name, roots.items, roots.count, sizeof(char *), compare_name)) {
            copy_type(&extract, id);
            LG_CAST_TYPES(NOTE_CAST)
        }
    }

    const void *bytes = must_exist((void *)btf__raw_data(extract.btf, &size));
    int r = extract.result < 0 ? extract.result : file_write_all(file, bytes, size);

    return r < 0 ? error_set(error, r, "cannot copy the kernel's types: %s", strerror(-r)) : 0;
}
