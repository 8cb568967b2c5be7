#include "subjects/subject.h"

#include "subjects/agents/agents.h"
#include "subjects/cgroups/cgroups.h"
#include "subjects/cloud/cloud.h"
#include "subjects/commands/commands.h"
#include "subjects/containers/containers.h"
#include "subjects/databases/databases.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/network/network.h"
#include "subjects/relay/relay.h"
#include "subjects/services/services.h"
#include "subjects/signals/signals.h"
#include "subjects/work/work.h"

/*
 * Each is asked in this order. Git comes before files, whose paths spare the job's checkout, and
 * both before work, which keeps the trees that they have found. Agents come last, and reword
 * the others' advice.
 */
const struct subject *const subjects[] = {
    &signals_subject,   &commands_subject,
    &git_subject,       &files_subject,
    &work_subject,      &services_subject,
    &cgroups_subject,   &network_subject,
    &databases_subject, &containers_subject,
    &relay_subject,     &cloud_subject,
    &agents_subject,    NULL,
};

_Static_assert(sizeof(subjects) / sizeof(*subjects) <= SUBJECTS_MAX, "raise SUBJECTS_MAX");
