#include "kernel/hooks.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "layout.h"

#define RULE(name) (1ULL << LG_RULE_##name)
#define FILE_RULES                                                                                 \
    (RULE(PATH) | RULE(CHECKOUT) | RULE(WRITE_OUTSIDE) | RULE(UNCOMMITTED) | RULE(LIVE_SOCKET))
/* No policy switches signal-protected off, and it covers calls to systemd. */
#define BUS_RULES (RULE(SERVICE_CONTROL) | RULE(SIGNAL_PROTECTED))
#define NETWORK_RULES (RULE(LIVE_SERVICE) | RULE(REMOTE) | RULE(DATABASE))

static const struct hook hooks[] = {
    {"lsm/task_alloc", HOOK_ALWAYS, .copies = COPIES_ALL},
    {"lsm/task_free", HOOK_ALWAYS, .copies = COPIES_HALF, .returns_nothing = true},
    {"tp_btf/sched_wakeup_new", HOOK_ALWAYS, .copies = COPIES_ONE},
    {"tp_btf/cgroup_attach_task", HOOK_ALWAYS, .copies = COPIES_ONE},
    {"iter/task", HOOK_ALWAYS, .copies = COPIES_ONE},
    {"syscall", FILE_RULES, .copies = COPIES_ONE},

    /* It also carries the requests of scopes. */
    {"lsm/task_kill", HOOK_ALWAYS, .copies = COPIES_ALL},
    {"lsm/bprm_check_security", HOOK_COMMAND_RULES | RULE(SESSION_ENV) | RULE(CHECKOUT),
     .copies = COPIES_ALL, .security = "security_bprm_check"},

    {"lsm/unix_stream_connect", BUS_RULES | NETWORK_RULES | RULE(DEPUTY) | RULE(CONTAINER),
     .copies = COPIES_HALF},
    {"lsm/socket_connect", NETWORK_RULES, .copies = COPIES_HALF},
    {"lsm/socket_sendmsg", BUS_RULES | NETWORK_RULES, .copies = COPIES_HALF},
    {"lsm/socket_recvmsg", NETWORK_RULES, .copies = COPIES_HALF},
    {"lsm/file_permission/sendpage", NETWORK_RULES, .copies = COPIES_HALF, .for_sendpage = true},

    {"lsm/sb_alloc_security", RULE(WRITE_OUTSIDE), .copies = COPIES_HALF,
     .security = "security_sb_alloc"},
    {"lsm/file_open", FILE_RULES | RULE(CGROUP_CONTROL), .copies = COPIES_ALL},
    /* It runs under the kernel's cgroup_mutex. */
    {"fentry/cgroup_attach_task", RULE(CGROUP_CONTROL), .copies = COPIES_ONE},
    {"lsm/inode_create", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_mknod", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_mkdir", FILE_RULES, .copies = COPIES_HALF},
    /* It also carries the requests of scopes. */
    {"lsm/inode_symlink", HOOK_ALWAYS, .copies = COPIES_HALF},
    {"lsm/inode_link", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_rename", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_unlink", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_rmdir", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_setxattr", FILE_RULES, .copies = COPIES_HALF},
    {"lsm/inode_removexattr", FILE_RULES, .copies = COPIES_HALF},
    /* Until Linux 6.8, the LSM hook has no idmap before the dentry. */
    {"lsm/inode_setattr", FILE_RULES, .copies = COPIES_HALF, .old_parameters = 2},
    /* Since Linux 6.2. Before, ACLs pass through the xattr hooks. */
    {"lsm/inode_set_acl", FILE_RULES, .copies = COPIES_HALF, .optional = true},
    {"lsm/inode_remove_acl", FILE_RULES, .copies = COPIES_HALF, .optional = true},
};

const struct hook *hook_of_section(const char *section)
{
    for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
        if (same_string(hooks[i].section, section))
            return &hooks[i];
    return NULL;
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

__u64 hooks_hash(void)
{
    __u64 hash = LG_TEXT_SEED;

    /* The object holds the sections, and what is loaded depends on no more than this. */
    for (const struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++)
        hash =
            lg_name_step(lg_name_step(hash, hook->rules),
                         hook_copy_count(hook) << 16 | hook->old_parameters << 8 |
                             hook->for_sendpage << 2 | hook->optional << 1 | hook->returns_nothing);
    return hash;
}
