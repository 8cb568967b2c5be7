#include "sys/user.h"

#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>

#include "base/alloc.h"
#include "base/text.h"

#define ID_MAX (UINT32_MAX - 1)

void user_free(struct user *user)
{
    free(user->name);
    free(user->home);
}

static void describe(struct user *user, uid_t uid, gid_t gid, const struct passwd *account)
{
    *user = (struct user){
        .uid = uid,
        .gid = gid,
        .name = account ? xstrdup(account->pw_name) : NULL,
        .home = account ? xstrdup(account->pw_dir) : NULL,
        .is_other = uid != geteuid(),
    };
}

void user_by_id(uid_t uid, struct user *user)
{
    const struct passwd *account = getpwuid(uid);

    describe(user, uid, uid == geteuid() ? getegid() : account ? account->pw_gid : uid, account);
}

int user_caller(struct user *user, struct error *error)
{
    static const char *const variables[] = {"SUDO_UID", "DOAS_USER", "PKEXEC_UID"};
    const char *group = getenv("SUDO_GID");
    uint64_t gid;

    for (size_t i = 0; geteuid() == 0 && i < ARRAY_SIZE(variables); i++) {
        const char *name = getenv(variables[i]);

        if (!name || !*name)
            continue;
        if (user_find(name, user, error) < 0)
            return error_set(error, ENOENT, "cannot tell who called: %s names no user",
                             variables[i]);
        if (user->is_other && group && parse_number(group, ID_MAX, &gid) == 0)
            user->gid = gid;
        return 0;
    }
    user_by_id(geteuid(), user);
    return 0;
}

const char *user_home(const struct user *user)
{
    const char *variable = user->is_other ? NULL : getenv("HOME");

    return variable && *variable == '/' ? variable : user->home;
}

int user_find(const char *name, struct user *user, struct error *error)
{
    const struct passwd *account = getpwnam(name);
    uint64_t uid = account ? account->pw_uid : 0;

    if (!account && parse_number(name, ID_MAX, &uid) < 0)
        return error_set(error, ENOENT, "there is no user \"%s\"", name);
    if (account)
        describe(user, uid, account->pw_gid, account);
    else
        user_by_id(uid, user);
    if (user->is_other && geteuid() != 0)
        return error_set(error, EPERM,
                         "only root can run a job as %s.\n  Use `sudo liveguard-bpf run --user`.",
                         name);
    return 0;
}

static int take_groups(const struct user *user)
{
    return user->name ? initgroups(user->name, user->gid) : setgroups(1, &user->gid);
}

int user_borrow(const struct user *user, struct error *error)
{
    if (user->is_other &&
        (take_groups(user) < 0 || setegid(user->gid) < 0 || seteuid(user->uid) < 0))
        return error_errno(error, "cannot act as user %u", user->uid);
    return 0;
}

/* Only root borrows, and it had come through sudo, which gave it its own account's groups. */
void user_return(const struct user *user)
{
    if (user->is_other && (seteuid(0) < 0 || setegid(getgid()) < 0))
        abort();
    if (user->is_other && initgroups("root", getgid()) < 0)
        setgroups(0, NULL);
}

int user_become(const struct user *user, struct error *error)
{
    if (!user->is_other)
        return 0;
    if (take_groups(user) < 0 || setgid(user->gid) < 0 || setuid(user->uid) < 0)
        return error_errno(error, "cannot become user %u", user->uid);
    setenv("HOME", user->home ? user->home : "/", true);
    if (user->name) {
        setenv("USER", user->name, true);
        setenv("LOGNAME", user->name, true);
    }
    return 0;
}

/* A change of ids makes the kernel forget that we are to die with our parent. */
void user_glance(uid_t uid, gid_t gid)
{
    int signal = 0;

    if (setfsuid(-1) == (int)uid)
        return;
    prctl(PR_GET_PDEATHSIG, &signal);
    setfsgid(gid);
    setfsuid(uid);
    if (setfsuid(-1) != (int)uid)
        abort();
    prctl(PR_SET_PDEATHSIG, signal);
}

void user_end_glance(void)
{
    user_glance(geteuid(), getegid());
}
