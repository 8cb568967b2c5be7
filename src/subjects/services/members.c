#include "subjects/services/members.h"
#include "base/cleanup.h"
#include "spec/hashes.h"
#include "subjects/services/abi.h"

static const struct word_list lists[] = {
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
};

void members_add_vocabulary(struct marks *marks)
{
    vocabulary_add(marks, lists, ARRAY_SIZE(lists), hash_text);
}
