/* The part of a send's hook that looks for requests to ssh-agent, gpg-agent and their kin. */
#pragma once

#include "core/listener.h"
#include "core/quiet.h"
#include "core/verdict.h"
#include "subjects/services/agent_stream.h"
#include "subjects/services/keyring.h"

struct agent_scan {
    struct agent_place place;
    struct send_cursor cursor;
    struct lg_task job;
    /* For each guard, the first request that it objects to, and an empty argument. */
    char objections[LG_NESTING_MAX][2 * LG_BUS_TEXT_BYTES];
};

GLOBAL int agent_scan_object(struct agent_scan *scan)
{
    if (!scan)
        return 0;
#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX && scan->job.guards[i]; i++)
        if (!scan->objections[i][0] &&
            request_breaks_keyring(scan->job.guards[i], scan->place.reader.hash))
            bpf_probe_read_kernel(scan->objections[i], LG_BUS_TEXT_BYTES,
                                  scan->place.reader.request);
    return 0;
}

static long agent_scan_step(u32 index __attribute__((unused)), struct agent_scan **context)
{
    struct agent_scan *scan = *context;
    struct agent_reader *reader = &scan->place.reader;

    reader->skip -= send_skip(&scan->cursor, reader->skip);

    int byte = send_byte(&scan->cursor);

    if (byte < 0)
        return byte != SEND_AGAIN;
    if (agent_read(reader, byte))
        agent_scan_object(scan);
    return reader->protocol == AGENT_NONE;
}

GLOBAL int agent_verdict(u32 id, u64 sock, u64 request, struct act *act)
{
    if (!act || !guard_get(id))
        return 0;
    act_on_server(act, sock, FOLLOW(unix_sock, sock, peer));
    act->limit = request;
    act->weight = keyring_weight(id);
    return verdict(id, LG_RULE_KEYRING, act, LG_KIND_BUS_CALL);
}

/* Reads the send from `scan->place`. Returns whether it is refused. */
INLINE bool agent_scan_refuses(struct agent_scan *scan, u64 sock, u64 message)
{
    struct act act = {.scope = scan->job.scope, .kind = LG_KIND_BUS_CALL};

    __builtin_memset(scan->objections, 0, sizeof(scan->objections));
    send_open(&scan->cursor, message);
    slow_loop(LOOP_MAX, agent_scan_step, &(struct agent_scan *){scan});
    for_each_guard(id, &scan->job) {
        u64 request = address_of(scan->objections) + at_ * sizeof(scan->objections[0]);

        if ((u8)kernel_word(request) && !server_is_own(id, sock))
            agent_verdict(id, sock, request, &act);
    }
    return act.refused;
}

GLOBAL int job_watches_keyrings(const struct lg_task *job)
{
    if (job)
        for_each_guard(id, job)
            if (guard_has_rule(id, LG_RULE_KEYRING))
                return true;
    return false;
}

/* Returns a set of enum outcome. */
GLOBAL int agent_judge(const struct lg_task *job, u64 sock, u64 message)
{
    if (!job || !job_watches_keyrings(job))
        return 0;

    struct agent_place *kept = bpf_map_lookup_elem(&agent_places, &sock);

    if (kept && kept->is_cut_off)
        return OUTCOME_REFUSE;
    if (kept && kept->reader.protocol == AGENT_NONE)
        return 0;
    if (kept && kept->copy < copy_number && kept->fingerprint == syscall_fingerprint())
        return OUTCOME_WATCH;

    struct agent_scan *scan = SCRATCH_CLAIM(struct agent_scan);
    int outcome = OUTCOME_REFUSE;

    if (!scan)
        return OUTCOME_REFUSE;
    scan->job = *job;
    if (kept)
        scan->place = *kept;
    else
        scan->place = (struct agent_place){.reader.protocol = agent_protocol_of(sock)};
    if (!agent_scan_refuses(scan, sock, message)) {
        scan->place.fingerprint = syscall_fingerprint();
        scan->place.copy = copy_number;
        bpf_map_update_elem(&agent_places, &sock, &scan->place, BPF_ANY);
        outcome = scan->place.reader.protocol == AGENT_NONE ? 0 : OUTCOME_WATCH;
    } else if (kept) {
        /* An agent that has part of a message would take the next one for its rest, and wait. */
        kept->is_cut_off = kept->reader.offset != 0;
    }
    SCRATCH_RELEASE(scan);
    return outcome;
}
