#include "subjects/databases/statements.h"

#include <string.h>

#include "subjects/databases/claims.h"
#include "subjects/databases/settings.h"

struct batch {
    struct session *session;
    struct judgment judgment;
    char *database; /* after a USE */
    bool is_mysql;
    bool has_ended_transaction;
    bool has_others; /* statements that do not run alone */
};

static bool is_for_maintenance(const struct session *session, const char *database)
{
    return word_in(database, session->protocol->maintenance);
}

enum access access_to(struct session *session, const char *database)
{
    if (!database || claims_standing(session, database) != STANDING_OTHER)
        return ACCESS_FULL;
    return is_for_maintenance(session, database) || IS_SET(session->relay->spec, read_others)
               ? ACCESS_READ
               : ACCESS_NONE;
}

bool needs_read_only(struct session *session)
{
    return access_to(session, session->database) == ACCESS_READ && !session_is_lenient(session);
}

static bool object(struct batch *batch, enum lg_database_objection objection, const char *name)
{
    batch->judgment.refusal = session_object(batch->session, objection, name);
    return !batch->judgment.refusal;
}

static bool judge_whole_database(struct batch *batch, struct sql_act act)
{
    struct session *session = batch->session;
    bool takes_away = act.deed == SQL_DROPS || act.deed == SQL_RENAMES;
    bool is_needed = takes_away && is_for_maintenance(session, act.name) &&
                     !claims_allow(session->relay->spec, act.name);

    batch->judgment.runs_alone = true;
    if (!is_needed &&
        ((act.deed == SQL_ALTERS
              ? claims_standing(session, act.name)
              : claims_expect(session, act.name, act.deed == SQL_CREATES)) != STANDING_OTHER ||
         act.deed == SQL_CREATES))
        return true;
    return object(batch,
                  act.deed == SQL_DROPS     ? LG_DATABASE_DROP
                  : act.deed == SQL_RENAMES ? LG_DATABASE_RENAME
                                            : LG_DATABASE_CHANGE,
                  act.name);
}

/* In a database that may only be read. */
static bool judge_reading(struct batch *batch, struct sql_act act, const char *database)
{
    /* Some clients begin each transaction so, whatever they go on to do. */
    if (act.deed == SQL_ASKS_TO_WRITE && !session_is_lenient(batch->session))
        memcpy(act.word.start, "ONLY ", act.word.length);

    /* PostgreSQL is told once for the batch, and that ends with the transaction. */
    bool is_unheld = batch->has_ended_transaction && !batch->is_mysql;

    batch->has_ended_transaction |= act.deed == SQL_ENDS_TRANSACTION;
    batch->judgment.runs_alone |= act.deed == SQL_RUNS_ALONE;
    batch->has_others |= act.deed != SQL_RUNS_ALONE;
    return (act.deed != SQL_CHANGES && act.deed != SQL_LIFTS_READ_ONLY && !is_unheld) ||
           object(batch, LG_DATABASE_CHANGE, database);
}

static bool judge_act(void *context, struct sql_act act)
{
    struct batch *batch = context;
    struct session *session = batch->session;

    if (act.deed == SQL_USES) {
        batch->judgment.may_move = true;
        replace_string(&batch->database, xstrdup(act.name));
    }

    const char *current = batch->database ?: session->database;
    enum access access = access_to(session, current);

    if (access == ACCESS_NONE && !object(batch, LG_DATABASE_OPEN, current))
        return false;
    if (act.deed == SQL_REACHES_SERVER)
        return object(batch, LG_DATABASE_SERVER, act.name);
    if (act.deed > SQL_USES)
        return judge_whole_database(batch, act);
    if (act.deed == SQL_CHANGES && act.name)
        return same_string(act.name, current ?: "") ||
               access_to(session, act.name) == ACCESS_FULL ||
               object(batch, LG_DATABASE_CHANGE, act.name);
    return access != ACCESS_READ || act.deed == SQL_USES || judge_reading(batch, act, current);
}

struct judgment statements_judge(struct session *session, struct sql_words words)
{
    struct batch batch = {session, .is_mysql = words.dialect.is_mysql};

    sql_read(words, judge_act, &batch);
    free(batch.database);
    /* MySQL's scripts drop, create and set in one go. What could change more was refused above. */
    batch.judgment.runs_alone &= batch.is_mysql || !batch.has_others;
    return batch.judgment;
}
