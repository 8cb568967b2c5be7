#include "kernel/load.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "kernel/pins.h"
#include "liveguard.skel.h"

#define LSM_SECTION "lsm/"

/* The hooks that differ between kernels. */
struct hook_features {
    bool acl;
    bool setattr_takes_idmap;
};

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
{
    return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

/* -1 if the kernel has no such function. */
static int parameter_count(const struct btf *btf, const char *prefix, const char *hook)
{
    AUTO_FREE char *name = xasprintf("%s%s", prefix, hook);
    int id = btf__find_by_name_kind(btf, name, BTF_KIND_FUNC);

    return id < 0 ? -1 : btf_vlen(btf__type_by_id(btf, btf__type_by_id(btf, id)->type));
}

static int probe_features(bool lsm, struct hook_features *features, struct error *error)
{
    const char *prefix = lsm ? "bpf_lsm_" : "security_";
    struct btf *btf = btf__load_vmlinux_btf();

    if (!btf)
        return error_errno(error, "cannot read the kernel's BTF");
    features->acl = parameter_count(btf, prefix, "inode_set_acl") >= 0;
    features->setattr_takes_idmap = parameter_count(btf, prefix, "inode_setattr") == 3;
    btf__free(btf);
    return 0;
}

static bool is_lsm_hook(const struct bpf_program *program)
{
    return starts_with(bpf_program__section_name(program), LSM_SECTION);
}

static int retarget(struct liveguard_bpf *skeleton, struct bpf_program *program)
{
    const char *hook = bpf_program__section_name(program) + strlen(LSM_SECTION);
    AUTO_FREE char *function =
        xasprintf("security_%s", program == skeleton->progs.lg_exec ? "bprm_check" : hook);
    bool returns_nothing = program == skeleton->progs.lg_task_free;

    bpf_program__set_type(program, BPF_PROG_TYPE_TRACING);
    bpf_program__set_expected_attach_type(program,
                                          returns_nothing ? BPF_TRACE_FENTRY : BPF_MODIFY_RETURN);
    return bpf_program__set_attach_target(program, 0, function);
}

static int choose_programs(struct liveguard_bpf *skeleton, bool lsm, unsigned copy,
                           const struct hook_features *features, struct error *error)
{
    struct bpf_program *program;

    bpf_program__set_autoload(skeleton->progs.lg_set_acl, features->acl);
    bpf_program__set_autoload(skeleton->progs.lg_remove_acl, features->acl);
    bpf_program__set_autoload(skeleton->progs.lg_setattr, features->setattr_takes_idmap);
    bpf_program__set_autoload(skeleton->progs.lg_setattr_old, !features->setattr_takes_idmap);
    bpf_object__for_each_program(program, skeleton->obj) {
        if (copy > 0 && !is_lsm_hook(program))
            bpf_program__set_autoload(program, false);
        if (!lsm && is_lsm_hook(program) && bpf_program__autoload(program) &&
            retarget(skeleton, program) < 0)
            return error_errno(error, "this kernel has no function for the hook %s",
                               bpf_program__section_name(program));
    }
    return 0;
}

/* The first copy pins each map, and libbpf hands it to the others. */
static int share_maps(struct liveguard_bpf *skeleton, struct error *error)
{
    struct bpf_map *map;

    bpf_object__for_each_map(map, skeleton->obj) {
        AUTO_FREE char *path = pins_path(LG_LAYOUT, "maps", bpf_map__name(map));

        if (!bpf_map__is_internal(map) && bpf_map__set_pin_path(map, path) < 0)
            return error_errno(error, "cannot pin %s", path);
    }
    return 0;
}

/* Only the pin holds the link. Closing a link's last descriptor waits for the kernel to detach. */
static int attach(const struct bpf_program *program, unsigned copy, struct error *error)
{
    AUTO_FREE char *name = xasprintf("%s_%u", bpf_program__name(program), copy);
    AUTO_FREE char *path = pins_path(LG_LAYOUT, "links", name);
    AUTO_CLOSE int link = bpf_program__expected_attach_type(program) == BPF_TRACE_ITER
                              ? bpf_link_create(bpf_program__fd(program), 0, BPF_TRACE_ITER, NULL)
                              : bpf_raw_tracepoint_open(NULL, bpf_program__fd(program));

    if (link < 0 || bpf_obj_pin(link, path) < 0)
        return error_errno(error, "this kernel refuses to attach to %s",
                           bpf_program__section_name(program));
    return 0;
}

static void cleanup_skeleton(struct liveguard_bpf **skeleton)
{
    liveguard_bpf__destroy(*skeleton);
}

static int load_copy(bool lsm, unsigned copy, const struct hook_features *features,
                     struct error *error)
{
    CLEANUP(cleanup_skeleton) struct liveguard_bpf *skeleton = liveguard_bpf__open();
    struct bpf_program *program;
    int r;

    if (!skeleton)
        return error_errno(error, "cannot open the BPF object");
    skeleton->rodata->copy_number = copy;
    r = choose_programs(skeleton, lsm, copy, features, error);
    if (r == 0)
        r = share_maps(skeleton, error);
    if (r < 0)
        return r;
    if (liveguard_bpf__load(skeleton) < 0)
        return error_errno(error, "this kernel refuses to load BPF %s programs",
                           lsm ? "LSM" : "fmod_ret");
    bpf_object__for_each_program(program, skeleton->obj)
        if (r == 0 && bpf_program__autoload(program))
            r = attach(program, copy, error);
    return r;
}

int load_programs(bool lsm, unsigned copies, struct error *error)
{
    struct hook_features features = {0};
    int r;

    libbpf_set_print(getenv("LIVEGUARD_DEBUG") ? print_libbpf : NULL);
    if (mkdir(PINS_OURS, 0700) < 0 || mkdir(PINS_OURS "/maps", 0700) < 0 ||
        mkdir(PINS_OURS "/links", 0700) < 0)
        return error_errno(error, "cannot create %s", PINS_OURS);
    r = probe_features(lsm, &features, error);
    for (unsigned copy = 0; r == 0 && copy < copies; copy++)
        r = load_copy(lsm, copy, &features, error);
    malloc_trim(0);
    return r;
}
