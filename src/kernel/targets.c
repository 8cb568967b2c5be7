#include "kernel/targets.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"
#include "kernel/arguments.h"
#include "kernel/types.h"

#define LSM_SECTION "lsm/"
#define LSM_PREFIX "bpf_lsm_"
#define SENDPAGE "kernel_sendpage"
#define CAST_KFUNC "bpf_rdonly_cast"

/* A tracepoint is a typedef of a pointer to its function. */
static char *function_of(const struct targets *targets, const struct hook *hook)
{
    AUTO_FREE char *name = hook_lsm_name(hook);

    if (hook->kfunc)
        return xstrdup(hook->kfunc);
    if (!targets->lsm && hook->security)
        return xstrdup(hook->security);
    if (name)
        return xasprintf("%s%s", targets->lsm ? LSM_PREFIX : "security_", name);
    if (starts_with(hook->section, "tp_btf/"))
        return xasprintf("btf_trace_%s", basename(hook->section));
    return starts_with(hook->section, "fentry/") ? xstrdup(basename(hook->section)) : NULL;
}

const struct target *targets_of(const struct targets *targets, const struct bpf_program *program)
{
    const struct target *target = targets->items;

    while (!same_string(target->hook->section, bpf_program__section_name(program)))
        target++;
    return target;
}

static int prepare_load(struct bpf_program *program, struct bpf_prog_load_opts *options,
                        long cookie)
{
    const struct target *target = targets_of((const struct targets *)cookie, program);

    options->attach_btf_id = target->id;
    if (target->hook->returns_nothing && options->expected_attach_type == BPF_MODIFY_RETURN)
        options->expected_attach_type = BPF_TRACE_FENTRY;
    return 0;
}

int targets_init(struct targets *targets, bool lsm, struct error *error)
{
    LIBBPF_OPTS(libbpf_prog_handler_opts, options, .cookie = (long)targets,
                .prog_prepare_load_fn = prepare_load);

    targets->lsm = lsm;
    /* libbpf before 1.3 keeps a freed pointer when its last handler goes, so this one stays. */
    libbpf_register_prog_handler("unused", BPF_PROG_TYPE_UNSPEC, 0, NULL);
    targets->handler =
        libbpf_register_prog_handler(LSM_SECTION, lsm ? BPF_PROG_TYPE_LSM : BPF_PROG_TYPE_TRACING,
                                     lsm ? BPF_LSM_MAC : BPF_MODIFY_RETURN, &options);
    targets->types = memfd_create("types", MFD_CLOEXEC);
    return targets->types < 0 ? error_errno(error, "cannot make a file in memory") : 0;
}

void targets_free(struct targets *targets)
{
    if (targets->handler > 0)
        libbpf_unregister_prog_handler(targets->handler);
    for (size_t i = 0; i < targets->count; i++)
        free(targets->items[i].function);
    free(targets->items);
    cleanup_close(&targets->types);
}

static void scan_functions(struct targets *targets, const struct btf *btf)
{
    bool is_initial[UCHAR_MAX + 1] = {0};

    is_initial[(unsigned char)*CAST_KFUNC] = is_initial[(unsigned char)*SENDPAGE] = true;
    array_for_each(target, targets->items, targets->count)
        if (target->function)
            is_initial[(unsigned char)*target->function] = true;
    for (__u32 id = 1, count = btf__type_cnt(btf); id < count; id++) {
        const struct btf_type *type = btf__type_by_id(btf, id);

        if (!btf_is_func(type) && !btf_is_typedef(type))
            continue;

        const char *name = btf__name_by_offset(btf, type->name_off);

        if (!is_initial[(unsigned char)*name])
            continue;
        targets->has_lsm |= starts_with(name, LSM_PREFIX "task_");
        targets->has_rdonly_cast |= same_string(name, CAST_KFUNC);
        targets->has_sendpage |= same_string(name, SENDPAGE);
        array_for_each(at, targets->items, targets->count)
            if (at->function && *at->function == *name && same_string(at->function, name) &&
                at->missing) {
                at->missing = false;
                at->id = id;
            }
    }
}

static int place_arguments(const struct targets *targets, const struct bpf_object *object,
                           const struct btf *kernel, struct btf *extract, struct error *error)
{
    struct bpf_program *program;
    int r = 0;

    if (targets->lsm && !targets->has_lsm)
        return error_set(error, ENOPKG, "this kernel was built without the BPF LSM");
    bpf_object__for_each_program(program, object) {
        const struct target *target = targets_of(targets, program);

        if (target->missing && !target->hook->optional)
            return error_set(error, ENOEXEC, "this kernel has no hook %s", target->function);
        if (target->id && !target->hook->kfunc)
            r = arguments_place(bpf_object__btf(object), bpf_program__name(program), kernel,
                                target->id, extract, error);
        if (r < 0)
            return r;
    }
    return 0;
}

static void cleanup_btf(struct btf **btf)
{
    btf__free(*btf);
}

int targets_find(struct targets *targets, struct bpf_object *object, struct error *error)
{
    struct bpf_program *program;

    if (targets->count)
        return 0;
    bpf_object__for_each_program(program, object) {
        const char *section = bpf_program__section_name(program);
        const struct hook *hook = hook_of_section(section);

        if (!hook)
            return error_set(error, EINVAL, "the table of hooks has no row for %s", section);

        char *function = function_of(targets, hook);

        *ARRAY_PUSH(targets->items, targets->count) =
            (struct target){.hook = hook, .function = function, .missing = function};
    }

    CLEANUP(cleanup_btf) struct btf *extract = must_exist(btf__new_empty());
    CLEANUP(cleanup_btf) struct btf *kernel = btf__load_vmlinux_btf();

    if (!kernel)
        return error_errno(error, "cannot read the kernel's BTF");
    scan_functions(targets, kernel);

    int r = place_arguments(targets, object, kernel, extract, error);

    if (r == 0)
        r = types_extract(kernel, bpf_object__btf(object), extract, targets->types, &targets->casts,
                          error);
    if (!targets->has_rdonly_cast)
        targets->casts = (struct lg_casts){0};
    return r;
}
