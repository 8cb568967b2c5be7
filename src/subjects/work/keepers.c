#include "subjects/work/keepers.h"

#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/work/abi.h"
#include "subjects/work/events.h"
#include "subjects/work/places.h"
#include "subjects/work/protocol.h"
#include "subjects/work/settings.h"
#include "subjects/work/store.h"
#include "subjects/work/uncommitted.h"

static char *address_of(const struct spec *spec, const char *root)
{
    return xasprintf("%s-%llx", TEXT_OF(spec, keeper_address) ?: "", hash_whole_name(root));
}

static int ask(const struct spec *spec, const char *root, enum keeper_request_kind kind,
               struct strlist *lines, struct error *error)
{
    AUTO_FREE char *address = address_of(spec, root);
    struct keeper_request request = {kind, spec->id, ""};

    snprintf(request.name, sizeof(request.name), "%s", spec->name ?: "");

    int r = protocol_ask(address, &request, lines, error);

    strlist_for_each(line, lines)
        if (*line == REPLY_WARNING)
            notice("warning: %s", line + 1);
    return r < 0 ? error_prefix(error, r, "cannot protect %s: ", root) : 0;
}

/* `ends` are ours and the keepers' of one gate. -EADDRINUSE if the tree has a keeper. */
static int spawn(const struct spec *spec, const struct user *user, const char *root,
                 const int *ends, struct error *error)
{
    AUTO_FREE char *address = address_of(spec, root);
    pid_t keeper = fork();
    int r = -EPIPE;

    if (keeper == 0)
        keeper_main(spec, user, root, address, ends[1]);
    if (keeper < 0 || TEMP_FAILURE_RETRY(read(ends[0], &r, sizeof(r))) < 0)
        r = -errno;
    return r < 0 ? error_set(error, r, "cannot start the process that keeps the copies of %s: %s",
                             root, strerror(-r))
                 : 0;
}

static int take_survey(struct spec *spec, const char *root, struct error *error)
{
    AUTO_STRLIST struct strlist lines = {0};
    AUTO_STRLIST struct strlist paths = {0};
    AUTO_MOUNTS struct mounts mounts = {0};
    int r = ask(spec, root, KEEPER_SURVEY, &lines, error);

    if (r < 0 || !uncommitted_is_awaited(spec, root))
        return r;
    strlist_for_each(line, &lines)
        if (*line == REPLY_UNCOMMITTED)
            strlist_add(&paths, line + 1);
    r = mounts_read(&mounts, error);
    return r < 0 ? r : uncommitted_fill(spec, &mounts, root, &paths, error);
}

int keepers_start(struct spec *spec, const struct user *user, int *gate, struct strlist *variables,
                  struct error *error)
{
    int ends[2], r = 0;

    (void)variables;
    if (!needs_keepers(spec))
        return 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int theirs __attribute__((unused)) = ends[1];

    *gate = ends[0];
    values_set(&spec->values, &store_setting, store_locate(user));
    values_set(
        &spec->values, &keeper_address_setting,
        xasprintf("liveguard-keeper/%llx", lg_name_step(getpid(), clock_ns(CLOCK_REALTIME))));
    anchors_queue(spec, &store_place, TEXT_OF(spec, store));
    spec_add_mark(spec, LG_MARK_KEEPER, user->uid, true);
    /* On NFS, root may not look into the home. */
    r = anchors_resolve_as(user, spec, error);
    strlist_for_each(root, VALUES(spec, kept_trees)) {
        r = r < 0 ? r : spawn(spec, user, root, ends, error);
        r = r < 0 ? r : take_survey(spec, root, error);
    }
    return r;
}

static int begin(const struct spec *spec, const char *root, struct error *error)
{
    AUTO_STRLIST struct strlist lines = {0};

    return ask(spec, root, KEEPER_BEGIN, &lines, error);
}

int keepers_begin(const struct spec *spec, struct error *error)
{
    int r = 0;

    strlist_for_each(root, VALUES(spec, kept_trees))
        r = r < 0 ? r : begin(spec, root, error);
    return r;
}

int keepers_add(const struct spec *spec, struct error *error)
{
    AUTO_USER struct user user = {0};
    int ends[2], r = 0;

    if (!VALUES(spec, kept_trees)->count)
        return 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int ours __attribute__((unused)) = ends[0];
    AUTO_CLOSE int theirs __attribute__((unused)) = ends[1];

    user_by_id(keeper_uid(spec), &user);
    strlist_for_each(root, VALUES(spec, kept_trees)) {
        r = r < 0 ? r : spawn(spec, &user, root, ends, error);
        r = r == -EADDRINUSE ? 0 : r < 0 ? r : begin(spec, root, error);
    }
    return r;
}

void keepers_catch_up(const struct spec *spec)
{
    strlist_for_each(root, VALUES(spec, kept_trees)) {
        AUTO_STRLIST struct strlist lines = {0};

        if (ask(spec, root, KEEPER_CATCH_UP, &lines, &(struct error){0}) < 0)
            continue;
    }
}

int keepers_sum_up(const struct spec *spec, json_object *changes, struct error *error)
{
    int result = 0;

    strlist_for_each(root, VALUES(spec, kept_trees)) {
        AUTO_STRLIST struct strlist lines = {0};

        if (ask(spec, root, KEEPER_SUM_UP, &lines, error) < 0)
            result = error_set(error, EPIPE,
                               "the process that kept the copies of %s was killed, so later edits "
                               "from outside the job had none",
                               root);
        work_word_changes(&lines, changes);
    }
    return result;
}
