#include "subjects/containers/relay_redirect.h"

#include <bpf/bpf.h>
#include <stdio.h>

#include "casts.h"
#include "relay_redirect.skel.h"

/* BPF_CGROUP_UNIX_CONNECT, which is newer than the headers and the libbpf of Debian 12. */
#define UNIX_CONNECT ((enum bpf_attach_type)49)

bool redirect_is_possible(void)
{
    static const struct bpf_insn allow[] = {{BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1},
                                            {.code = BPF_JMP | BPF_EXIT}};
    LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = UNIX_CONNECT);
    AUTO_CLOSE int program = bpf_prog_load(BPF_PROG_TYPE_CGROUP_SOCK_ADDR, NULL, "GPL", allow,
                                           ARRAY_SIZE(allow), &options);

    return program >= 0;
}

static void cleanup_skeleton(struct redirect_bpf **skeleton)
{
    redirect_bpf__destroy(*skeleton);
}

static int add_path(const struct bpf_map *map, const char *path)
{
    struct lg_socket_path key = {0};

    snprintf(key.text, sizeof(key.text), "%s", path);
    return bpf_map_update_elem(bpf_map__fd(map), &key, &(__u8){0}, BPF_ANY);
}

int redirect_attach(const struct lg_redirect *settings, const struct strlist *paths, int guards,
                    int cgroup)
{
    if (!getenv("LIVEGUARD_DEBUG"))
        libbpf_set_print(NULL);

    CLEANUP(cleanup_skeleton) struct redirect_bpf *skeleton = redirect_bpf__open();

    if (!skeleton)
        return -errno;

    struct bpf_program *program = skeleton->progs.lg_redirect;
    int r = bpf_map__reuse_fd(skeleton->maps.guards, guards);

    skeleton->rodata->redirect = *settings;
    bpf_program__set_type(program, BPF_PROG_TYPE_CGROUP_SOCK_ADDR);
    bpf_program__set_expected_attach_type(program, UNIX_CONNECT);
    if (r == 0)
        r = redirect_bpf__load(skeleton);
    strlist_for_each(path, paths)
        r = r < 0 ? r : add_path(skeleton->maps.engine_paths, path);
    return r < 0 ? r : bpf_link_create(bpf_program__fd(program), cgroup, UNIX_CONNECT, NULL);
}
