#include "subjects/databases/session.h"

#include <stdatomic.h>

#include "subjects/databases/events.h"

#define TRIES_MAX 3

static bool passes(const struct session *session, enum lg_detour_op op, enum lg_rule rule,
                   __u32 detail, const char *name)
{
    return detour_passes(session->relay, &session->detour, op, rule, detail, name);
}

char *session_object(struct session *session, enum lg_database_objection objection,
                     const char *name)
{
    bool opens = objection == LG_DATABASE_OPEN;

    if (session_is_in_doubt(session))
        return xstrdup("liveguard: the server broke off");
    if (!passes(session, opens && session->was_let_in ? LG_DETOUR_JUDGE_AGAIN : LG_DETOUR_JUDGE,
                LG_RULE_DATABASE, objection, name))
        return databases_words(objection, name);
    session->was_let_in |= opens;
    return NULL;
}

bool session_is_lenient(const struct session *session)
{
    return passes(session, LG_DETOUR_WOULD_PASS, LG_RULE_DATABASE, 0, NULL);
}

void session_remark(const struct session *session, enum lg_database_objection remark)
{
    static atomic_uint made;

    if (!(atomic_fetch_or(&made, 1U << remark) & 1U << remark))
        detour_ask(&session->detour, LG_DETOUR_REMARK, LG_RULE_DATABASE, remark, NULL);
}

void session_pipe(struct session *session, enum lg_rule rule, __u32 detail)
{
    struct wire *wire = &session->wire;

    wire_pass_answer(wire, SIZE_MAX, false);
    if (!wire_need(wire, 1))
        return;
    if (passes(session, LG_DETOUR_JUDGE, rule, detail, NULL))
        wire_pipe(wire);
    else
        wire_break(wire);
}

bool session_is_in_doubt(const struct session *session)
{
    return session->interruption.length || session->wire.server.has_ended;
}

void session_interrupt(struct session *session, const void *error, size_t size)
{
    session->was_interrupted = true;
    if (!session->interruption.length)
        text_add_bytes(&session->interruption, error, size);
}

bool session_asks_again(const struct session *session, int *tries)
{
    return session->was_interrupted && ++*tries < TRIES_MAX;
}

void session_begin_answer(struct session *session)
{
    strlist_free(&session->answer);
    session->answer_bytes = 0;
    session->has_failed = session->was_interrupted = false;
}

void session_add_answer(struct session *session, const void *bytes, size_t count)
{
    enum {
        OVERHEAD = 32
    };

    session->answer_bytes += count + OVERHEAD;
    session->has_failed |= session->answer_bytes > ANSWER_BYTES_MAX;
    if (session->has_failed)
        return;

    char *text = xcalloc(count + 1, 1);

    for (size_t i = 0; i < count; i++)
        text[i] = (char)(((const char *)bytes)[i] ?: 1);
    strlist_push(&session->answer, text);
}

const char *session_answer(const struct session *session, size_t index)
{
    return index < session->answer.count ? session->answer.items[index] : "";
}
