#include "kernel/host.h"

#include <bpf/bpf.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/hooks.h"
#include "kernel/pins.h"
#include "sys/cgroup.h"

#define BTF_PATH "/sys/kernel/btf/vmlinux"
#define INITIAL_USER_NAMESPACE 0xEFFFFFFDU
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU
#define SMALL_FILE 65536
/* Meant to stay inside the kernel, so no header has it and strerror() does not know it. */
#define ENOTSUPP 524

static bool namespace_is(const char *path, ino_t inode)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_ino == inode : errno == ENOENT;
}

bool host_sees_all_processes(void)
{
    return namespace_is("/proc/self/ns/pid", INITIAL_PID_NAMESPACE);
}

static int check_root(struct error *error)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    if (geteuid() != 0)
        return error_set(error, EPERM, "not root.\n  Run it again with sudo.");
    if (!namespace_is("/proc/self/ns/user", INITIAL_USER_NAMESPACE))
        return error_set(error, EPERM,
                         "this is root only inside a user namespace, as in a rootless container."
                         "\n  Run the guard on the host.");
    if (syscall(SYS_capget, &header, sets) < 0 || !(sets[0].effective & 1U << CAP_SYS_ADMIN))
        return error_set(error, EPERM,
                         "root lacks CAP_SYS_ADMIN here, as in a container.\n  Run the guard on "
                         "the host.");
    return 0;
}

static int check_btf(struct error *error)
{
    struct stat status;

    if (stat(BTF_PATH, &status) == 0 && status.st_size > 0)
        return 0;
    return error_set(error, ENOENT,
                     "this kernel has no BTF (%s).\n  Boot Linux 6.1 or later, built with "
                     "CONFIG_DEBUG_INFO_BTF=y as distributions' kernels are.",
                     BTF_PATH);
}

static int check_bpf_call(struct error *error)
{
    int r = bpf_prog_get_next_id(0, &(__u32){0});

    if (r == 0 || r == -ENOENT)
        return 0;
    return error_set(error, r,
                     "this kernel refuses the bpf() system call (%s).\n  A seccomp filter or a "
                     "security module does that. In a container, run the guard on its host.",
                     strerror(-r));
}

static int check_cgroup(struct error *error)
{
    if (cgroup_mount())
        return 0;
    return error_set(error, ENOENT,
                     "no cgroup v2 is mounted at /sys/fs/cgroup.\n  Mount it there, or boot with "
                     "systemd.unified_cgroup_hierarchy=1.");
}

static bool same_file(const char *ours, const char *theirs)
{
    struct stat a, b;

    return stat(ours, &a) == 0 && stat(theirs, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int check_pins(struct error *error)
{
    struct statfs status;
    bool mounted = statfs(PINS_MOUNT, &status) == 0 && status.f_type == BPF_FS_MAGIC;

    if (!mounted && same_file("/proc/self/ns/mnt", "/proc/1/ns/mnt") && host_sees_all_processes())
        mounted =
            mount("bpf", PINS_MOUNT, "bpf", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=700") == 0;
    if (!mounted)
        return error_set(
            error, ENOENT,
            "no BPF file system is mounted at %s.\n  In a container or a private "
            "mount namespace, run the guard on the host. Elsewhere: mount -t bpf bpf %s",
            PINS_MOUNT, PINS_MOUNT);
    if (access("/proc/1/root", F_OK) == 0 && !same_file(PINS_MOUNT, "/proc/1/root" PINS_MOUNT))
        return error_set(error, EXDEV,
                         "%s belongs to a private mount namespace, and the guard would vanish with "
                         "it.\n  Run the guard on the host, outside the container or sandbox.",
                         PINS_MOUNT);
    return 0;
}

const struct host_check host_checks[] = {
    {HOST_ROOT_CHECK, "running as root", check_root, false},
    {"btf", "the kernel describes its types", check_btf, false},
    {"cgroup2", "cgroup v2 is mounted", check_cgroup, false},
    {"bpf", "the bpf() system call works", check_bpf_call, true},
    {"bpffs", "pins will last", check_pins, true},
    {0},
};

int host_require(struct error *error)
{
    for (const struct host_check *check = host_checks; check->name; check++) {
        int r = check->run(error);

        if (r < 0)
            return error_prefix(error, r, "cannot enforce: ");
    }
    return 0;
}

const char *host_advice(int result)
{
    struct utsname system;

    if (result == -ENOTSUPP && uname(&system) == 0 && same_string(system.machine, "aarch64"))
        return "This kernel lacks ftrace's direct calls, through which BPF programs attach.\n  On "
               "arm64, boot Linux 6.4 or later, built with "
               "CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS=y.";
    return "In a container, run the guard on its host. `liveguard-bpf doctor` shows each check.";
}

bool host_may_have_bpf_lsm(void)
{
    AUTO_TEXT struct text list = {0};

    text_add(&list, ",");
    if (file_read("/sys/kernel/security/lsm", SMALL_FILE, &list) < 0)
        return true;
    text_add(&list, ",");
    return strstr(list.data, ",bpf,");
}

bool host_can_lead_unix_sockets(void)
{
    static const struct bpf_insn allow[] = {{BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1},
                                            {.code = BPF_JMP | BPF_EXIT}};
    LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = UNIX_CONNECT);
    AUTO_CLOSE int program = bpf_prog_load(BPF_PROG_TYPE_CGROUP_SOCK_ADDR, NULL, "GPL", allow,
                                           ARRAY_SIZE(allow), &options);

    return program >= 0;
}
