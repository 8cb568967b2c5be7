#include "kernel/targets.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define LSM_SECTION "lsm/"
#define CAST_KFUNC "bpf_rdonly_cast"

bool targets_is_lsm_hook(const struct bpf_program *program)
{
    return starts_with(bpf_program__section_name(program), LSM_SECTION);
}

static const char *prefix_of(const struct targets *targets)
{
    return targets->lsm ? "bpf_lsm_" : "security_";
}

static char *function_of(const struct targets *targets, const struct bpf_program *program)
{
    const char *hook = bpf_program__section_name(program) + strlen(LSM_SECTION);

    if (!targets->lsm && same_string(hook, "bprm_check_security"))
        hook = "bprm_check";
    return xasprintf("%s%s", prefix_of(targets), hook);
}

static struct target *target_named(const struct targets *targets, const char *function)
{
    for (size_t i = 0; i < targets->count; i++)
        if (same_string(targets->items[i].function, function))
            return &targets->items[i];
    return NULL;
}

static const struct target *target_of(const struct targets *targets,
                                      const struct bpf_program *program)
{
    AUTO_FREE char *function = function_of(targets, program);

    return target_named(targets, function);
}

static int prepare_load(struct bpf_program *program, struct bpf_prog_load_opts *options,
                        long cookie)
{
    options->attach_btf_id = target_of((const struct targets *)cookie, program)->id;
    /* fmod_ret needs a result to modify. */
    if (ends_with(bpf_program__section_name(program), "task_free") &&
        options->expected_attach_type == BPF_MODIFY_RETURN)
        options->expected_attach_type = BPF_TRACE_FENTRY;
    return 0;
}

void targets_init(struct targets *targets, bool lsm)
{
    LIBBPF_OPTS(libbpf_prog_handler_opts, options, .cookie = (long)targets,
                .prog_prepare_load_fn = prepare_load);

    targets->lsm = lsm;
    /* libbpf before 1.3 keeps a freed pointer when its last handler goes, so this one stays. */
    libbpf_register_prog_handler("unused", BPF_PROG_TYPE_UNSPEC, 0, NULL);
    targets->handler =
        libbpf_register_prog_handler(LSM_SECTION, lsm ? BPF_PROG_TYPE_LSM : BPF_PROG_TYPE_TRACING,
                                     lsm ? BPF_LSM_MAC : BPF_MODIFY_RETURN, &options);
}

void targets_free(struct targets *targets)
{
    if (targets->handler > 0)
        libbpf_unregister_prog_handler(targets->handler);
    for (size_t i = 0; i < targets->count; i++)
        free(targets->items[i].function);
    free(targets->items);
}

static void scan_functions(struct targets *targets, const struct btf *btf)
{
    const char *prefix = prefix_of(targets);

    for (__u32 id = 1, count = btf__type_cnt(btf); id < count; id++) {
        const struct btf_type *type = btf__type_by_id(btf, id);

        if (!btf_is_func(type))
            continue;

        const char *name = btf__name_by_offset(btf, type->name_off);
        struct target *target =
            *name == *prefix && starts_with(name, prefix) ? target_named(targets, name) : NULL;

        targets->has_rdonly_cast |= *name == *CAST_KFUNC && same_string(name, CAST_KFUNC);
        if (target) {
            target->id = id;
            target->parameters = btf_vlen(btf__type_by_id(btf, type->type));
        }
    }
}

int targets_find(struct targets *targets, struct bpf_object *object, struct error *error)
{
    struct bpf_program *program;

    if (targets->count)
        return 0;
    bpf_object__for_each_program(program, object)
        if (targets_is_lsm_hook(program))
            *ARRAY_PUSH(targets->items, targets->count) =
                (struct target){function_of(targets, program), 0, -1};

    struct btf *btf = btf__load_vmlinux_btf();

    if (!btf)
        return error_errno(error, "cannot read the kernel's BTF");
    scan_functions(targets, btf);
    btf__free(btf);
    return 0;
}

int targets_parameters(const struct targets *targets, const struct bpf_program *program)
{
    const struct target *target = targets_is_lsm_hook(program) ? target_of(targets, program) : NULL;

    return target ? target->parameters : 0;
}
