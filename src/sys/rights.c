#include "sys/rights.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* This takes CAP_SETPCAP. Without, the set stays, and no_new_privs keeps it out of reach. */
static void narrow_bounding_set(uint64_t wanted)
{
    for (int right = 0; right < 64; right++)
        if (!(wanted >> right & 1) && prctl(PR_CAPBSET_DROP, right, 0, 0, 0) < 0)
            return;
}

int rights_keep(uint64_t wanted, struct error *error)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    narrow_bounding_set(wanted);
    if (syscall(SYS_capget, &header, sets) < 0)
        return error_errno(error, "cannot read our capabilities");
    for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
        __u32 kept = sets[i].permitted & (__u32)(wanted >> 32 * i);

        sets[i] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    }
    if (syscall(SYS_capset, &header, sets) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return error_errno(error, "cannot give up our capabilities");
    return 0;
}

int rights_give_up(const struct user *user, struct error *error)
{
    narrow_bounding_set(0);
    if (user->is_other &&
        (setgroups(0, NULL) < 0 || setgid(user->gid) < 0 || setuid(user->uid) < 0))
        return error_errno(error, "cannot become user %u", user->uid);
    return rights_keep(0, error);
}
