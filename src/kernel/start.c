#include "kernel/start.h"

#include <sys/stat.h>

#include "kernel/attach.h"
#include "kernel/host.h"
#include "kernel/idle.h"
#include "kernel/load.h"
#include "kernel/marks.h"
#include "kernel/pins.h"
#include "kernel/preemption.h"
#include "kernel/proof.h"
#include "kernel/release.h"
#include "kernel/roster.h"
#include "kernel/vocabulary.h"
#include "sys/cgroup.h"

#define LSM_LIST "/sys/kernel/security/lsm"

static int install_vocabulary(const struct enforcer *enforcer, struct error *error)
{
    AUTO_MARKS struct marks marks = {0};
    int r = 0;

    marks.items = vocabulary_compile(&marks.count);
    array_for_each(mark, marks.items, marks.count)
        r = r < 0 ? r : marks_set(enforcer, *mark, error);
    return r;
}

static unsigned copies_for(bool lsm)
{
    return !lsm && kernel_preempts() ? LG_COPIES_MAX : 1;
}

/* If this is cut short, the next guard that needs those hooks adds the rest. */
static int complete_and_prove(struct enforcer *enforcer, __u32 rules, bool is_first,
                              struct error *error)
{
    struct lg_shared *shared = enforcer->shared;
    struct load_order load = {enforcer->build, shared->uses_lsm, shared->copies, rules};
    struct attach_order attach = {enforcer->build, rules, shared->copies > 1, is_first};
    int r = rules & ~shared->loaded_rules ? load_programs(&load, error) : 0;

    if (r < 0)
        return r;
    shared->loaded_rules |= rules;
    if (is_first || rules & ~shared->hooked_rules) {
        r = attach_programs(&attach, error);
        r = r < 0 ? r : roster_update(enforcer->build, error);
    }
    if (r < 0)
        return r;
    shared->hooked_rules |= rules;
    return proof_run(enforcer, error);
}

/* For one whose maps are open, and that has nothing attached. */
static int open_for_guards(struct enforcer *enforcer, __u32 rules, struct error *error)
{
    AUTO_FREE char *records = pins_path(enforcer->build, "guards", "");

    enforcer->shared->hooked_rules = 0;

    int r = complete_and_prove(enforcer, rules, true, error);

    return r == 0 && mkdir(records, 0700) < 0 ? error_errno(error, "cannot create %s", records) : r;
}

static int load_and_prove(struct enforcer *enforcer, bool lsm, __u32 rules, struct error *error)
{
    AUTO_CLOSE int leftovers __attribute__((unused)) = release_hold_leftovers();
    struct load_order order = {enforcer->build, lsm, copies_for(lsm), rules};
    int r = pins_create(enforcer->build, error);

    if (r == 0)
        r = load_programs(&order, error);
    if (r == 0)
        r = enforcer_open_maps(enforcer, error);
    if (r == 0) {
        enforcer->shared->uses_lsm = lsm;
        enforcer->shared->copies = order.copies;
        enforcer->shared->loaded_rules = rules;
        r = install_vocabulary(enforcer, error);
    }
    if (r == 0)
        r = open_for_guards(enforcer, rules, error);
    if (r < 0)
        enforcer_unload(enforcer);
    return r;
}

/* Whatever goes wrong here, a fresh load either mends it or names it. */
static bool wake_and_prove(struct enforcer *enforcer, __u32 rules)
{
    struct error error;

    if (!idle_leave(enforcer->build))
        return false;
    if (enforcer_open_maps(enforcer, &error) == 0 &&
        enforcer->shared->copies == copies_for(enforcer->shared->uses_lsm) &&
        open_for_guards(enforcer, rules, &error) == 0)
        return true;
    enforcer_unload(enforcer);
    return false;
}

/*
 * Only a kernel that does not run the BPF LSM gets the weaker back end. Where no list tells, it
 * shows by having no such hooks, or by attaching programs that then refuse nothing.
 */
static int load_first(struct enforcer *enforcer, __u32 rules, struct error *error)
{
    if (wake_and_prove(enforcer, rules))
        return 0;
    if (host_may_have_bpf_lsm()) {
        int r = load_and_prove(enforcer, true, rules, error);

        if ((r != -ENOPKG && r != -PROOF_FAILED) || access(LSM_LIST, R_OK) == 0)
            return r;
    }
    return load_and_prove(enforcer, false, rules, error);
}

static const char *advice_for(int result)
{
    if (result == -ENOMEM)
        return "The first guard needs about 64 MiB to start.";
    if (result == -ENOEXEC)
        return "This release does not fit this kernel. Upgrade liveguard-bpf, or boot an older "
               "kernel.";
    /* As the verifier words a rejection. */
    if (result == -EACCES || result == -EINVAL || result == -E2BIG)
        return "`sudo LIVEGUARD_DEBUG=1 liveguard-bpf doctor` prints the verifier's reasons.";
    return host_advice(result);
}

int enforcer_start(struct enforcer *enforcer, __u32 rules, struct error *error)
{
    rules = hooks_on_demand(rules);

    int r = enforcer->loaded ? complete_and_prove(enforcer, rules, false, error)
                             : load_first(enforcer, rules, error);

    if (r == 0)
        return 0;
    error_set(error, r, "cannot enforce: %s\n  %s", error->text, advice_for(r));
    return cgroup_blame_memory(error, r);
}
