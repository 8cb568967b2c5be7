#include "kernel/hooks.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "layout.h"
#include "spec/hashes.h"

/* `protect` can switch the file rules on later, so no hook of theirs is left out. */
static const struct hook hooks[] = {
    {"lsm/task_alloc", .copies = COPIES_ALL},
    {"lsm/task_free", .copies = COPIES_HALF, .returns_nothing = true},
    {"tp_btf/sched_wakeup_new", .copies = COPIES_ONE},
    /* It runs under the kernel's cgroup_mutex. */
    {"fentry/cgroup_attach_task", .copies = COPIES_ONE},
    {"tp_btf/cgroup_attach_task", .copies = COPIES_ONE},
    {"iter/task", .copies = COPIES_ONE},
    {"syscall", .copies = COPIES_ONE},

    {"lsm/task_kill", .copies = COPIES_ALL},
    {"lsm/bprm_check_security", .copies = COPIES_ALL, .security = "security_bprm_check"},

    {"lsm/unix_stream_connect", .copies = COPIES_HALF},
    {"lsm/socket_connect", .copies = COPIES_HALF, .only_for = HOOKS_OF_NETWORK},
    {"lsm/socket_bind", .copies = COPIES_HALF, .only_for = 1U << LG_RULE_LIVE_SOCKET},
    {"lsm/socket_sendmsg", .copies = COPIES_HALF},
    {"cgroup/connect4", .copies = COPIES_ONE, .only_for = HOOKS_OF_NETWORK},
    {"cgroup/connect6", .copies = COPIES_ONE, .only_for = HOOKS_OF_NETWORK},
    {"cgroup/getpeername4", .copies = COPIES_ONE, .only_for = HOOKS_OF_NETWORK},
    {"cgroup/getpeername6", .copies = COPIES_ONE, .only_for = HOOKS_OF_NETWORK},
    /* Since Linux 6.7. */
    {UNIX_CONNECT_SECTION, .copies = COPIES_ONE, .optional = true,
     .only_for = HOOKS_OF_NETWORK | 1U << LG_RULE_CONTAINER, .kfunc = "bpf_sock_addr_set_sun_path"},
    {"lsm/file_permission/sendpage", .copies = COPIES_HALF, .only_for = HOOKS_OF_NETWORK,
     .for_sendpage = true},

    {"lsm/sb_alloc_security", .copies = COPIES_HALF, .only_for = 1U << LG_RULE_WRITE_OUTSIDE,
     .security = "security_sb_alloc"},
    {"lsm/file_open", .copies = COPIES_ALL},
    {"lsm/inode_create", .copies = COPIES_HALF},
    {"lsm/inode_mknod", .copies = COPIES_HALF},
    {"lsm/inode_mkdir", .copies = COPIES_HALF},
    {"lsm/inode_symlink", .copies = COPIES_HALF},
    {"lsm/inode_link", .copies = COPIES_HALF},
    {"lsm/inode_rename", .copies = COPIES_HALF},
    {"lsm/inode_unlink", .copies = COPIES_HALF},
    {"lsm/inode_rmdir", .copies = COPIES_HALF},
    {"lsm/inode_setxattr", .copies = COPIES_HALF},
    {"lsm/inode_removexattr", .copies = COPIES_HALF},
    {"lsm/inode_setattr", .copies = COPIES_HALF},
    /* Since Linux 6.2. Before, ACLs pass through the xattr hooks. */
    {"lsm/inode_set_acl", .copies = COPIES_HALF, .optional = true},
    {"lsm/inode_remove_acl", .copies = COPIES_HALF, .optional = true},
    /* Since Linux 6.17. Before, chattr shows only as an ioctl. */
    {"lsm/inode_file_setattr", .copies = COPIES_HALF, .optional = true},
    {"lsm/file_ioctl", .copies = COPIES_HALF, .only_for = HOOKS_OF_BTRFS},
    /* Before it came, 32-bit programs met the hook above. */
    {"lsm/file_ioctl_compat", .copies = COPIES_HALF, .only_for = HOOKS_OF_BTRFS, .optional = true},
};

const struct hook *hook_of_section(const char *section)
{
    for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
        if (same_string(hooks[i].section, section))
            return &hooks[i];
    return NULL;
}

size_t hook_number(const struct hook *hook)
{
    return hook - hooks;
}

const struct hook *hook_at(size_t number)
{
    return number < ARRAY_SIZE(hooks) ? &hooks[number] : NULL;
}

bool hook_is_for(const struct hook *hook, __u32 rules)
{
    return !hook->only_for || hook->only_for & rules;
}

char *hook_lsm_name(const struct hook *hook)
{
    const char *name = hook->section + strlen("lsm/");

    return starts_with(hook->section, "lsm/") ? xstrndup(name, strcspn(name, "/")) : NULL;
}

unsigned hook_copy_count(const struct hook *hook)
{
    if (hook->copies == COPIES_ONE)
        return 1;
    return hook->copies == COPIES_ALL ? LG_COPIES_MAX : LG_COPIES_MAX / 2;
}

__u32 hooks_on_demand(__u32 rules)
{
    __u32 concerned = 0;

    /* The driver, not a mount, so that what is mounted later is guarded too. */
    if (access("/sys/fs/btrfs", F_OK) == 0)
        rules |= HOOKS_OF_BTRFS;
    for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
        if (hooks[i].only_for & rules)
            concerned |= hooks[i].kfunc ? hooks[i].only_for & rules : hooks[i].only_for;
    return concerned;
}

__u64 hooks_hash(void)
{
    __u64 hash = LG_TEXT_SEED;

    /* What is loaded, and the names of its pins, depend on no more than this. */
    for (const struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++)
        hash = lg_name_step(lg_name_step(hash + hash_whole_name(hook->section), hook->only_for),
                            hook_copy_count(hook) << 16 | hook->for_sendpage << 2 |
                                hook->optional << 1 | hook->returns_nothing);
    return hash;
}
