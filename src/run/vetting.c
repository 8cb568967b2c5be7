#include "run/vetting.h"

#include <string.h>

#include "sys/cgroup.h"
#include "sys/process.h"
#include "sys/user.h"

static int too_large(struct error *error)
{
    return error_set(error, EMSGSIZE,
                     "the service takes at most %d MiB, and %d MiB of settings.\n  Use sudo for so "
                     "large a guard.",
                     MEMBER_MESSAGE_BYTES >> 20, MEMBER_RECORD_BYTES >> 20);
}

int vetting_receive(int channel, struct text *body, struct error *error)
{
    int type = channel_receive_at_most(channel, MEMBER_MESSAGE_BYTES, body);

    if (type == -EMSGSIZE)
        return too_large(error);
    return type < 0 ? error_set(error, EPROTO, "the service got no request") : type;
}

static int check_settings(const struct spec *spec, struct error *error)
{
    for_each_setting(setting) strlist_for_each(
        entry,
        values_of(&spec->values, setting)) if (setting->check && !setting->add &&
                                               setting->check(entry, error) <
                                                   0) return error_prefix(error, EINVAL,
                                                                          "%s: ", setting->name);
    return 0;
}

int vetting_decode(const struct text *bytes, enum spec_form form, uid_t member, struct spec *spec,
                   struct error *error)
{
    int r = strlen(text_string(bytes)) > MEMBER_RECORD_BYTES
                ? too_large(error)
                : spec_decode(bytes, form, spec, error);

    if (r < 0)
        return r;
    if (!spec->supervised || spec->uid != member || spec->caller != member)
        return error_set(error, EPERM, "the service guards only a `run` of your own, as yourself");
    if (spec->unresolved.count)
        return error_set(error, EPERM, "the service looks at no path for you");
    spec->member = member;
    return check_settings(spec, error);
}

static bool is_wholly(pid_t pid, uid_t uid)
{
    AUTO_FREE char *actual = process_status(pid, "Uid");
    AUTO_FREE char *wanted = xasprintf("%u\t%u\t%u\t%u", uid, uid, uid, uid);

    return same_string(actual, wanted);
}

int vetting_admit_job(struct spec *spec, struct ucred member, int supervisor, int job,
                      struct error *error)
{
    AUTO_USER struct user user = {0};

    replace_string(&spec->cgroup, cgroup_of((pid_t)spec->job));
    if (!spec->cgroup || spec->gid != member.gid || !is_wholly(member.pid, member.uid) ||
        !is_wholly((pid_t)spec->job, member.uid) ||
        process_parent((pid_t)spec->job) != member.pid || !process_keeps_pid(supervisor) ||
        !process_keeps_pid(job))
        return error_set(error, EPERM, "the service guards only a child of yours");
    user_by_id(member.uid, &user);
    return SUBJECTS_ASK(vet, spec, &user, error);
}
