/* The cloud rule lets a test's stand-in run under the real tool's name. */
#pragma once

#include "subjects/cloud/abi.h"
#include "subjects/commands/commands.h"
#include "subjects/files/files.h"

/* The real tools that are no scripts are all larger. */
#define STAND_IN_BYTES_MAX (4 << 20)
/* An interpreter's options may come before its script. */
#define SCRIPT_ARGUMENTS 3

/* The paths that stand-ins were run by. `env` and version managers run each again, as a script. */
static u64 stand_in_paths[256];

struct script_path {
    char text[1024];
};

/* A small program where the job may write, unless a package manager has put it there. */
GLOBAL int file_stands_in(u32 guard, u64 bprm)
{
    u64 file = FOLLOW(linux_binprm, bprm, file), dentry = FOLLOW(file, file, f_path.dentry);
    u64 path = name_hash(FOLLOW(linux_binprm, bprm, filename));

    if (READ_AT(file, file, f_inode, i_size) > STAND_IN_BYTES_MAX ||
        !(heritage_of(guard, dentry).flags & (LG_ANCHOR_GROUND | LG_ANCHOR_WORK_TREE)) ||
        is_within_name(guard, LG_MARK_INSTALLED_NAME, dentry))
        return false;
    *HASHED_SLOT(stand_in_paths, path + guard) = path + guard;
    return true;
}

GLOBAL int names_stand_in(u32 guard, u64 argument)
{
    struct script_path *path = argument ? SCRATCH_CLAIM(struct script_path) : NULL;

    if (!path)
        return false;
    bpf_probe_read_user_str(path, sizeof(*path), (void *)argument);

    u64 key = name_hash(address_of(path)) + guard;

    SCRATCH_RELEASE(path);
    return *HASHED_SLOT(stand_in_paths, key) == key;
}

GLOBAL int is_stub_or_runs_stand_in(const struct exec_call *call, u32 guard)
{
    if (!call)
        return false;
#pragma nounroll
    for (u64 i = 1; i <= SCRIPT_ARGUMENTS; i++)
        if (i < call->argc && names_stand_in(guard, user_pointer(call->argv, i, call->compat)))
            return true;
    return runs_stub(call->name, call->bprm);
}

INLINE bool runs_stand_in(const struct exec_call *call, u32 guard)
{
    return is_stub_or_runs_stand_in(call, guard) || file_stands_in(guard, call->bprm);
}
