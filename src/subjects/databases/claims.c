#include "subjects/databases/claims.h"

#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "spec/hashes.h"
#include "subjects/databases/notes.h"
#include "subjects/databases/settings.h"

#define LEAVING_MS 10000

/* A database that has been the job's. It stays for the relay's life. */
struct claim {
    struct claim *next;
    __u64 key;
    __u64 birth;
    size_t holders;
    size_t staying; /* those of them that have not begun to leave */
    bool is_own;    /* as last found */
    struct items left;
};

struct hold {
    struct hold *next;
    struct claim *claim;
    char *database;
    bool lists; /* what it holds is noted on leaving */
    bool is_expected;
    bool creates;
    bool was_dropped; /* earlier in the batch */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct claim *claims;

bool claims_allow(const struct spec *spec, const char *database)
{
    strlist_for_each(glob, VALUES(spec, databases_allow))
        if (fnmatch(glob, database, 0) == 0)
            return true;
    return false;
}

static __u64 key_of(const struct session *session, const struct finding *finding, const char *name)
{
    return lg_name_step(lg_name_step(hash_whole_name(session->protocol->name), finding->server),
                        hash_whole_name(name));
}

/* Under the lock. */
static struct claim *claim_of(__u64 key, bool makes)
{
    struct claim *claim = claims;

    while (claim && claim->key != key)
        claim = claim->next;
    if (claim || !makes)
        return claim;
    claim = xcalloc(1, sizeof(*claim));
    *claim = (struct claim){claims, key, .holders = 0};
    return claims = claim;
}

/* If `is_own`, or another session holds it. */
static struct hold *take_hold(struct session *session, const char *database,
                              const struct finding *finding, bool is_own)
{
    struct hold *hold = NULL;

    pthread_mutex_lock(&lock);

    struct claim *claim = claim_of(key_of(session, finding, database), is_own);

    if (claim && (is_own || claim->holders)) {
        if (!claim->holders++)
            items_free(&claim->left);
        claim->staying++;
        claim->is_own = true;
        claim->birth = finding->birth;
        hold = xcalloc(1, sizeof(*hold));
        *hold =
            (struct hold){session->holds, claim, xstrdup(database), .lists = finding->is_visible};
        session->holds = hold;
    }
    pthread_mutex_unlock(&lock);
    return hold;
}

/* Without a store, or before it is written, we have only what this relay has seen. */
static bool recall(const struct spec *spec, __u64 key, struct items *left)
{
    pthread_mutex_lock(&lock);

    const struct claim *claim = claim_of(key, false);

    if (claim)
        items_merge(left, &claim->left);
    pthread_mutex_unlock(&lock);
    return notes_read(spec, key, NOTE_LEFT, left) || claim;
}

static bool was_created(const struct spec *spec, __u64 key, __u64 birth)
{
    AUTO_ITEMS struct items births = {0};

    return notes_read(spec, key, NOTE_CREATED, &births) && items_have(&births, birth);
}

/* What cannot be looked into stands as it did when the job last left it. */
static bool stood_as_own(__u64 key, __u64 birth, bool has_lost_it)
{
    pthread_mutex_lock(&lock);

    struct claim *claim = claim_of(key, false);
    bool was_own = claim && claim->is_own && claim->birth == birth;

    if (claim && has_lost_it)
        claim->is_own = false;
    pthread_mutex_unlock(&lock);
    return was_own;
}

static bool list(struct session *session, const char *database, struct items *items)
{
    if (!session->protocol->list(session, database))
        return false;
    items_hash(items, &session->answer);
    session_begin_answer(session);
    return true;
}

static bool is_free(struct session *session, const char *database, const struct finding *finding)
{
    AUTO_ITEMS struct items left = {0}, found = {0};
    __u64 key = key_of(session, finding, database);

    if (was_created(session->relay->spec, key, finding->birth))
        return true;
    if (!finding->is_visible)
        return stood_as_own(key, finding->birth, false);

    struct inside inside = {0};
    bool has_looked = session->protocol->look_inside(session, database, &inside);
    bool is_known = recall(session->relay->spec, key, &left);

    if (has_looked && (!inside.is_used || (is_known && session->protocol->has_poolers)) &&
        (inside.is_empty ||
         (left.count && list(session, database, &found) &&
          /* Another session may have come and left meanwhile. */
          recall(session->relay->spec, key, &left) && items_include(&left, &found))))
        return true;
    stood_as_own(key, finding->birth, !session_is_in_doubt(session));
    return false;
}

/* `hold` stays NULL for a database that is the job's by its name. */
static enum standing find_standing(struct session *session, const char *database, bool creates,
                                   struct hold **hold)
{
    struct finding finding = {0};

    if (session->last_allowed && same_string(session->last_allowed, database))
        return STANDING_OWN;
    for (*hold = session->holds; *hold; *hold = (*hold)->next)
        if (same_string((*hold)->database, database))
            return STANDING_OWN;
    if (strlist_has(&session->others, database) && !creates)
        return STANDING_OTHER;
    if (claims_allow(session->relay->spec, database)) {
        replace_string(&session->last_allowed, xstrdup(database));
        return STANDING_OWN;
    }
    if (!session->protocol->inspect(session, database, &finding))
        return STANDING_OTHER;
    if (!finding.exists) {
        *hold = creates ? take_hold(session, database, &finding, true) : NULL;
        return STANDING_MISSING;
    }
    /* Another session may take it, and write, while we look. */
    *hold = take_hold(session, database, &finding, false)
                ?: take_hold(session, database, &finding, is_free(session, database, &finding));
    if (!*hold && !session_is_in_doubt(session))
        strlist_add_once(&session->others, database);
    return *hold ? STANDING_OWN : STANDING_OTHER;
}

enum standing claims_standing(struct session *session, const char *database)
{
    return find_standing(session, database, false, &(struct hold *){NULL});
}

enum standing claims_expect(struct session *session, const char *database, bool creates)
{
    struct hold *hold = NULL;

    /* It may have been dropped and made again since this session last looked. */
    strlist_remove(&session->others, database);

    enum standing standing = find_standing(session, database, creates, &hold);

    if (hold) {
        hold->is_expected = true;
        hold->creates |= standing == STANDING_MISSING || (creates && hold->was_dropped);
        hold->was_dropped = !creates;
    }
    return standing;
}

bool claims_are_expected(const struct session *session)
{
    for (const struct hold *hold = session->holds; hold; hold = hold->next)
        if (hold->is_expected)
            return true;
    return false;
}

static void release(struct hold **at, bool has_begun_to_leave)
{
    struct hold *hold = *at;

    pthread_mutex_lock(&lock);
    hold->claim->holders--;
    hold->claim->staying -= !has_begun_to_leave;
    pthread_mutex_unlock(&lock);
    *at = hold->next;
    free(hold->database);
    free(hold);
}

/* Returns whether the session still has a use for the hold. */
static bool review(struct session *session, struct hold *hold)
{
    const struct spec *spec = session->relay->spec;
    struct finding finding = {0};

    hold->is_expected = hold->was_dropped = false;
    if (!session->protocol->inspect(session, hold->database, &finding))
        return false;
    pthread_mutex_lock(&lock);
    hold->claim->birth = finding.birth;
    hold->claim->is_own = finding.exists;
    pthread_mutex_unlock(&lock);
    if (!finding.exists)
        notes_forget(spec, hold->claim->key);
    else if (hold->creates)
        notes_write(spec, hold->claim->key, NOTE_CREATED, &(struct items){&finding.birth, 1});
    return finding.exists && finding.is_visible;
}

void claims_review(struct session *session)
{
    for (struct hold **at = &session->holds; *at;)
        if ((*at)->is_expected && !review(session, *at))
            release(at, false);
        else
            at = &(*at)->next;
}

/* A Redis session may be unable to ask, as a subscriber is, so there each that can does. */
static void note_what_is_left(struct session *session, struct hold *hold, bool can_ask)
{
    struct claim *claim = hold->claim;
    AUTO_ITEMS struct items found = {0};

    pthread_mutex_lock(&lock);

    bool is_last = --claim->staying == 0;

    pthread_mutex_unlock(&lock);
    if (!can_ask || !hold->lists || (!is_last && session->protocol->has_poolers) ||
        was_created(session->relay->spec, claim->key, claim->birth) ||
        !list(session, hold->database, &found))
        return;
    pthread_mutex_lock(&lock);
    if (is_last && claim->holders == 1)
        items_free(&claim->left);
    items_merge(&claim->left, &found);
    notes_write(session->relay->spec, claim->key, NOTE_LEFT, &claim->left);
    pthread_mutex_unlock(&lock);
}

void claims_leave(struct session *session, bool can_ask)
{
    session->wire.deadline = clock_ms() + LEAVING_MS;
    while (session->holds) {
        note_what_is_left(session, session->holds, can_ask);
        release(&session->holds, true);
    }
    session->wire.deadline = 0;
}
