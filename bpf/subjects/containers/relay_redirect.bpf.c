/*
 * Leads a job's connect() for a container engine's socket to the job's relay. It is an object of
 * its own, since it is loaded for one guard, only where there is an engine, and needs Linux 6.7.
 * Whatever it does not lead away meets the container rule.
 */
#include "lib/base.h"
#include "relay_redirect_types.h"
#include "subjects/containers/abi.h"

char LICENSE[] SEC("license") = "GPL";

const volatile struct lg_redirect redirect = {0};

/* The loader puts the pinned map in its place. Each value starts with a guard's id. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, u32);
    __type(value, u32);
    __uint(max_entries, 1);
} guards SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, struct lg_socket_path);
    __type(value, u8);
    __uint(max_entries, LG_REDIRECT_PATHS_MAX);
} engine_paths SEC(".maps");

extern void *bpf_cast_to_kern_ctx(void *context) __ksym;
extern int bpf_sock_addr_set_sun_path(struct bpf_sock_addr_kern *call, const u8 *path,
                                      u32 size) __ksym;

INLINE bool asks_for_engine(u64 call)
{
    struct lg_socket_path path = {0};
    u64 size = READ_AT(bpf_sock_addr_kern, call, uaddrlen) - sizeof(u16) + 1;

    barrier_var(size);
    if (size > sizeof(path.text))
        return false;
    bpf_probe_read_kernel_str(path.text, size,
                              (void *)(FOLLOW(bpf_sock_addr_kern, call, uaddr) + sizeof(u16)));
    return bpf_map_lookup_elem(&engine_paths, &path);
}

/* The relay, and with it this program, outlives the guard by a moment. */
INLINE bool guard_stands(void)
{
    u32 slot = lg_slot_of(redirect.guard);
    const u32 *id = bpf_map_lookup_elem(&guards, &slot);

    return id && *id == redirect.guard;
}

/* Under another root or in another mount namespace, both paths may mean something else. */
INLINE bool shares_our_root(u64 task)
{
    u64 mount = FOLLOW(task_struct, task, fs, root.mnt);

    return FOLLOW(task_struct, task, fs, root.dentry) == FOLLOW(vfsmount, mount, mnt_root) &&
           READ_AT(mount___numbered, mount - OFFSET_OF(mount, mnt), mnt_id) == redirect.root_mount;
}

SEC("cgroup/connect_unix")
int lg_redirect(void *context)
{
    struct bpf_sock_addr_kern *call = bpf_cast_to_kern_ctx(context);
    u64 task = bpf_get_current_task();

    if (asks_for_engine(address_of(call)) && guard_stands() && shares_our_root(task) &&
        (u32)READ_AT(task_struct, task, tgid) != redirect.relay_pid) {
        struct lg_socket_path relay;

        bpf_probe_read_kernel(&relay, sizeof(relay), (const void *)&redirect.relay);
        bpf_sock_addr_set_sun_path(call, (u8 *)relay.text, sizeof(relay.text));
    }
    return true;
}
