#include "events/acl.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

/* An ACL, because a user who owned the log could erase it, and so could their job. */
struct log_acl {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry owner, reader, group, mask, others;
};

static struct posix_acl_xattr_entry acl_entry(uint16_t tag, uint16_t rights, uint32_t id)
{
    return (struct posix_acl_xattr_entry){htole16(tag), htole16(rights), htole32(id)};
}

/* An ACL that it inherited from the directory has an empty mask. */
int64_t acl_reader(int log)
{
    struct log_acl acl;
    bool is_ours = fgetxattr(log, ACL_ATTRIBUTE, &acl, sizeof(acl)) == sizeof(acl) &&
                   le16toh(acl.reader.e_tag) == ACL_USER && le16toh(acl.mask.e_perm) == ACL_READ &&
                   !acl.group.e_perm && !acl.others.e_perm;

    return is_ours ? le32toh(acl.reader.e_id) : 0;
}

mode_t acl_mode(int log)
{
    return acl_reader(log) ? 0640 : 0600;
}

bool acl_admit(int log, int64_t reader)
{
    const struct log_acl acl = {
        .header = {htole32(POSIX_ACL_XATTR_VERSION)},
        .owner = acl_entry(ACL_USER_OBJ, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID),
        .reader = acl_entry(ACL_USER, ACL_READ, reader),
        .group = acl_entry(ACL_GROUP_OBJ, 0, ACL_UNDEFINED_ID),
        .mask = acl_entry(ACL_MASK, ACL_READ, ACL_UNDEFINED_ID),
        .others = acl_entry(ACL_OTHER, 0, ACL_UNDEFINED_ID),
    };

    return reader > 0 && fsetxattr(log, ACL_ATTRIBUTE, &acl, sizeof(acl), 0) == 0;
}
