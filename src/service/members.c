#include "service/members.h"

#include <grp.h>
#include <limits.h>

#include "base/alloc.h"
#include "sys/user.h"

bool members_include(uid_t uid)
{
    const struct group *group = getgrnam(MEMBERS_GROUP);
    AUTO_USER struct user user = {0};
    int count = NGROUPS_MAX;

    if (!group || uid == 0)
        return false;

    gid_t wanted = group->gr_gid;
    AUTO_FREE gid_t *groups = xreallocarray(NULL, count, sizeof(*groups));

    user_by_id(uid, &user);
    if (!user.name || getgrouplist(user.name, user.gid, groups, &count) < 0)
        return false;
    array_for_each(each, groups, count)
        if (*each == wanted)
            return true;
    return false;
}

bool members_exist(void)
{
    const struct group *group = getgrnam(MEMBERS_GROUP);

    return group && *group->gr_mem;
}
