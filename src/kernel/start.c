#include "kernel/start.h"

#include <sys/stat.h>

#include "kernel/host.h"
#include "kernel/load.h"
#include "kernel/marks.h"
#include "kernel/pins.h"
#include "kernel/preemption.h"
#include "kernel/proof.h"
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

static int load_and_prove(struct enforcer *enforcer, bool lsm, __u32 rules, struct error *error)
{
    AUTO_FREE char *records = pins_path(enforcer->build, "guards", "");
    struct load_order order = {enforcer->build, lsm, !lsm && kernel_preempts() ? LG_COPIES_MAX : 1,
                               rules};
    int r = pins_create(enforcer->build, error);

    if (r == 0)
        r = load_programs(&order, error);
    if (r == 0)
        r = enforcer_open_maps(enforcer, error);
    if (r == 0) {
        enforcer->shared->uses_lsm = lsm;
        enforcer->shared->copies = order.copies;
        enforcer->shared->hooked_rules = rules;
        r = install_vocabulary(enforcer, error);
    }
    if (r == 0)
        r = proof_run(enforcer, error);
    if (r == 0 && mkdir(records, 0700) < 0)
        r = error_errno(error, "cannot create %s", records);
    if (r < 0)
        enforcer_unload(enforcer);
    return r;
}

/* If this is cut short, the next guard that needs those hooks adds the rest. */
static int complete_and_prove(struct enforcer *enforcer, __u32 rules, struct error *error)
{
    struct lg_shared *shared = enforcer->shared;
    struct load_order order = {enforcer->build, shared->uses_lsm, shared->copies, rules};
    int r = rules & ~shared->hooked_rules ? load_programs(&order, error) : 0;

    if (r < 0)
        return r;
    shared->hooked_rules |= rules;
    return proof_run(enforcer, error);
}

/*
 * Only a kernel that does not run the BPF LSM gets the weaker back end. Where no list tells, it
 * shows by having no such hooks, or by attaching programs that then refuse nothing.
 */
static int load_first(struct enforcer *enforcer, __u32 rules, struct error *error)
{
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

    int r = enforcer->loaded ? complete_and_prove(enforcer, rules, error)
                             : load_first(enforcer, rules, error);

    if (r == 0)
        return 0;
    error_set(error, r, "cannot enforce: %s\n  %s", error->text, advice_for(r));
    return cgroup_blame_memory(error, r);
}
