#include "kernel/load.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

#include "base/alloc.h"
#include "base/text.h"
#include "casts.h"
#include "kernel/attach.h"
#include "kernel/pins.h"
#include "kernel/targets.h"
#include "kernel/vocabulary.h"
#include "liveguard.skel.h"
#include "spec/hashes.h"

/* Each has its own copy of the kernel's types, so more gain little. */
#define WORKERS_MAX 4

/* A thread that loads its share of the programs. The kernel verifies them side by side. */
struct worker {
    const struct load_order *order;
    struct targets *targets;
    int number;
    int count;
    pthread_t thread;
    int result;
    struct error error;
};

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
{
    return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

__u64 load_identity(void)
{
    size_t size, count;
    const void *object = liveguard_bpf__elf_bytes(&size);
    AUTO_FREE struct mark *words = vocabulary_compile(&count);

    return lg_name_step(lg_name_step(XXH3_64bits(object, size), hooks_hash()),
                        hash_name((const char *)words, count * sizeof(*words)));
}

int load_open(struct targets *targets, unsigned copy, __u32 rules, struct liveguard_bpf **opened,
              struct error *error)
{
    AUTO_FREE char *types = xasprintf("/proc/self/fd/%d", targets->types);
    LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = types);
    struct liveguard_bpf *skeleton = *opened = liveguard_bpf__open_opts(&options);
    struct bpf_program *program;

    if (!skeleton)
        return error_errno(error, "cannot open the BPF object");

    int r = targets_find(targets, skeleton->obj, error);

    if (r < 0)
        return r;
    skeleton->rodata->copy_number = copy;
    skeleton->rodata->casts = targets->casts;
    bpf_object__for_each_program(program, skeleton->obj) {
        const struct target *target = targets_of(targets, program);
        const struct hook *hook = target->hook;

        if (same_string(hook->section, UNIX_CONNECT_SECTION)) {
            bpf_program__set_type(program, BPF_PROG_TYPE_CGROUP_SOCK_ADDR);
            bpf_program__set_expected_attach_type(program, UNIX_CONNECT);
        }
        bpf_program__set_autoload(program, !target->missing && copy < hook_copy_count(hook) &&
                                               hook_is_for(hook, rules) &&
                                               (!hook->for_sendpage || targets->has_sendpage));
    }
    return 0;
}

/* The first copy pins each map, and libbpf hands it to the others. */
static int share_maps(const char *build, struct liveguard_bpf *skeleton, struct error *error)
{
    struct bpf_map *map;

    bpf_object__for_each_map(map, skeleton->obj) {
        bool is_bss = map == skeleton->maps.bss;
        AUTO_FREE char *path = pins_path(build, "maps", is_bss ? "bss" : bpf_map__name(map));

        if ((is_bss || !bpf_map__is_internal(map)) && bpf_map__set_pin_path(map, path) < 0)
            return error_errno(error, "cannot pin %s", path);
    }
    return 0;
}

static char *program_path(const char *build, const struct bpf_program *program, unsigned copy)
{
    AUTO_FREE char *name = attach_pin_name(hook_of_section(bpf_program__section_name(program)),
                                           bpf_program__name(program), copy);

    return pins_path(build, "programs", name);
}

static void leave_out_others(const struct worker *worker, struct liveguard_bpf *skeleton,
                             unsigned copy)
{
    struct bpf_program *program;
    int index = 0;

    bpf_object__for_each_program(program, skeleton->obj) {
        AUTO_FREE char *path = program_path(worker->order->build, program, copy);

        if (index++ % worker->count != worker->number || access(path, F_OK) == 0)
            bpf_program__set_autoload(program, false);
    }
}

static void cleanup_skeleton(struct liveguard_bpf **skeleton)
{
    liveguard_bpf__destroy(*skeleton);
}

static int load_copy(const struct worker *worker, unsigned copy, struct error *error)
{
    const struct load_order *order = worker->order;
    CLEANUP(cleanup_skeleton) struct liveguard_bpf *skeleton = NULL;
    struct bpf_program *program;
    int r = load_open(worker->targets, copy, order->rules, &skeleton, error);

    if (r == 0)
        r = share_maps(order->build, skeleton, error);
    if (r < 0)
        return r;
    leave_out_others(worker, skeleton, copy);
    if (liveguard_bpf__load(skeleton) < 0)
        return error_errno(error, "this kernel refuses to load BPF %s programs",
                           order->lsm ? "LSM" : "fmod_ret");
    bpf_object__for_each_program(program, skeleton->obj) {
        AUTO_FREE char *path = program_path(order->build, program, copy);

        if (bpf_program__autoload(program) && bpf_obj_pin(bpf_program__fd(program), path) < 0)
            return error_errno(error, "cannot pin %s", path);
    }
    return 0;
}

static void *work(void *context)
{
    struct worker *worker = context;

    for (unsigned copy = 0; worker->result == 0 && copy < worker->order->copies; copy++)
        worker->result = load_copy(worker, copy, &worker->error);
    return NULL;
}

static int load_side_by_side(const struct load_order *order, struct targets *targets,
                             struct error *error)
{
    struct worker workers[WORKERS_MAX];
    cpu_set_t cpus;
    int count =
        sched_getaffinity(0, sizeof(cpus), &cpus) < 0 ? 1 : MIN(CPU_COUNT(&cpus), WORKERS_MAX);
    /* With no program as its share, it only finds the targets and pins the maps for the others. */
    int r = count > 1
                ? load_copy(&(struct worker){order, targets, -1, count, .result = 0}, 0, error)
                : 0;

    if (r < 0)
        return r;
    for (int i = count - 1; i >= 0; i--) {
        workers[i] = (struct worker){order, targets, i, count, .result = 0};
        /* A limit on threads only makes it slower. */
        if (i == 0 || pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
            workers[i].thread = pthread_self();
            work(&workers[i]);
        }
    }
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        if (!pthread_equal(worker->thread, pthread_self()))
            pthread_join(worker->thread, NULL);
        if (r == 0 && (r = worker->result) < 0)
            *error = worker->error;
    }
    return r;
}

int load_programs(const struct load_order *order, struct error *error)
{
    CLEANUP(targets_free) struct targets targets = {0};
    int r = targets_init(&targets, order->lsm, error);

    libbpf_set_print(getenv("LIVEGUARD_DEBUG") ? print_libbpf : NULL);
    if (r == 0)
        r = load_side_by_side(order, &targets, error);
    malloc_trim(0);
    return r;
}
