#include "kernel/vocabulary.h"

#include <string.h>

#include "kernel/marks.h"
#include "spec/git_words.h"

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
     "StopUnit KillUnit ResetFailedUnit SetUnitProperties AbandonScope AttachProcessesToUnit "
     "FreezeUnit ThawUnit"},

    /* Writing to these changes only what the same descriptor reads. */
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_HARMLESS,
     "cpu.pressure io.pressure irq.pressure memory.pressure memory.peak memory.swap.peak"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_MEMBERS, "cgroup.procs cgroup.threads"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_SUBTREE, "cgroup.subtree_control"},
    {LG_MARK_CGROUP_FILE, LG_CGROUP_FILE_STOPS, "cgroup.kill cgroup.freeze"},
};

static int install_list(const struct engine *engine, const struct word_list *list,
                        struct error *error)
{
    int r = 0;

    for (const char *word = list->words; r == 0 && *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        __u64 hash =
            list->kind == LG_MARK_CGROUP_FILE ? hash_name(word, length) : hash_text(word, length);

        r = marks_set(engine, (struct mark){{0, list->kind, hash}, list->meaning}, error);
        word += length;
    }
    return r;
}

int vocabulary_install(const struct engine *engine, struct error *error)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(lists); i++)
        r = install_list(engine, &lists[i], error);
    for (const struct git_word_list *git = git_word_lists; r == 0 && git->words; git++)
        r = install_list(engine, &(struct word_list){LG_MARK_GIT_WORD, git->meaning, git->words},
                         error);
    return r;
}
