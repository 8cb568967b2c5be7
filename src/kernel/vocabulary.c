#include "kernel/vocabulary.h"

#include <string.h>

#include "base/alloc.h"
#include "spec/git_undo.h"

static const struct word_list {
    enum lg_mark_kind kind;
    __u64 meaning;
    const char *words;
} lists[] = {
    /* A member of org.freedesktop.systemd1(5) or login1(5) that is not here is refused. */
    {LG_MARK_BUS_MEMBER, LG_BUS_HARMLESS,
     /* The standard interfaces. */
     "Get GetAll Introspect Ping GetMachineId GetManagedObjects "
     /* Questions to systemd. */
     "GetUnit GetUnitByPID GetUnitByPIDFD GetUnitByInvocationID GetUnitByControlGroup LoadUnit "
     "GetUnitProcesses GetProcesses GetJob GetJobAfter GetJobBefore GetAfter GetBefore ListUnits "
     "ListUnitsFiltered ListUnitsByPatterns ListUnitsByNames ListJobs ListUnitFiles "
     "ListUnitFilesByPatterns GetUnitFileState GetUnitFileLinks GetDefaultTarget GetDynamicUsers "
     "LookupDynamicUserByName LookupDynamicUserByUID Dump DumpByFileDescriptor "
     "DumpUnitsMatchingPatterns DumpUnitsMatchingPatternsByFileDescriptor "
     "DumpUnitFileDescriptorStore DumpFileDescriptorStore "
     /* These last only as long as the connection. */
     "Subscribe Unsubscribe RefUnit UnrefUnit Ref Unref "
     /* Questions to logind. */
     "GetSession GetSessionByPID GetUser GetUserByPID GetSeat ListSessions ListSessionsEx "
     "ListUsers ListSeats ListInhibitors CanPowerOff CanReboot CanHalt CanSleep CanSuspend "
     "CanHibernate CanHybridSleep CanSuspendThenHibernate CanRebootParameter "
     "CanRebootToFirmwareSetup CanRebootToBootLoaderMenu CanRebootToBootLoaderEntry "
     /* Inhibitor locks, and pam_systemd. */
     "Inhibit CreateSession CreateSessionWithPIDFD ReleaseSession"},
    {LG_MARK_BUS_MEMBER, LG_BUS_STARTS_UNIT, "StartTransientUnit"},
    {LG_MARK_BUS_MEMBER, LG_BUS_MANAGES_UNIT,
     "StopUnit KillUnit SetUnitProperties AbandonScope AttachProcessesToUnit FreezeUnit"},
    {LG_MARK_BUS_MEMBER, LG_BUS_MANAGES_UNIT | LG_BUS_SPARES_UNIT, "ResetFailedUnit ThawUnit"},
    {LG_MARK_BUS_MEMBER, LG_BUS_SPARES_UNIT, "StartUnit StartUnitWithFlags Start ResetFailed Thaw"},

    /* Each of a manager's Varlink sockets serves all of these, the one for user records too. */
    {LG_MARK_BUS_MEMBER, LG_BUS_MANAGER_INTERFACE,
     "io.systemd.Manager. io.systemd.Unit. io.systemd.Job. io.systemd.Login. io.systemd.Shutdown. "
     "io.systemd.service."},
    {LG_MARK_BUS_MEMBER, LG_BUS_HARMLESS,
     "io.systemd.Manager.Describe io.systemd.Unit.List io.systemd.Job.List "
     "io.systemd.Login.CreateSession io.systemd.Login.ReleaseSession io.systemd.Login.ListSessions "
     "io.systemd.Login.ListUsers io.systemd.Login.ListSeats io.systemd.Login.ListInhibitors "
     "io.systemd.Login.DescribeSession io.systemd.Login.DescribeUser io.systemd.Login.DescribeSeat "
     "io.systemd.service.Ping io.systemd.service.GetEnvironment io.systemd.service.GetLogLevel"},

    /* Writing to these changes only what the same descriptor reads. */
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_HARMLESS,
     "cpu.pressure io.pressure irq.pressure memory.pressure memory.peak memory.swap.peak"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_MEMBERS, "cgroup.procs cgroup.threads"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_SUBTREE, "cgroup.subtree_control"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_STOPS, "cgroup.kill cgroup.freeze"},
};

static __u64 hash_word(enum lg_mark_kind kind, const char *word, size_t length)
{
    return kind == LG_MARK_CGROUP_FILE ? hash_name(word, length) : hash_text(word, length);
}

struct mark *vocabulary_compile(size_t *count)
{
    size_t git_count;
    AUTO_FREE struct git_word *git = git_words_compile(&git_count);
    struct mark *marks = NULL;

    *count = 0;
    git_undo_compile(&git, &git_count);
    for (const struct word_list *list = lists; list < lists + ARRAY_SIZE(lists); list++)
        for (const char *word = list->words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");

            *ARRAY_PUSH(marks, *count) =
                (struct mark){{0, list->kind, hash_word(list->kind, word, length)}, list->meaning};
            word += length;
        }
    for (size_t i = 0; i < git_count; i++)
        *ARRAY_PUSH(marks, *count) =
            (struct mark){{0, LG_MARK_GIT_WORD, git[i].hash}, git[i].meaning};
    return marks;
}

int vocabulary_install(const struct engine *engine, struct error *error)
{
    size_t count;
    AUTO_FREE struct mark *marks = vocabulary_compile(&count);
    int r = 0;

    for (size_t i = 0; r == 0 && i < count; i++)
        r = marks_set(engine, marks[i], error);
    return r;
}
