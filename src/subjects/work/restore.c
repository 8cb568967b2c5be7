#include "subjects/work/restore.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/work/keeper.h"
#include "subjects/work/review.h"

#define DAYS 14

struct restoring {
    struct attic *attic;
    struct run_head head; /* of the journal for what it overwrites */
    int journal;
};

/* Opens the directory around a path, and makes what is missing of it. It follows no symlink. */
static int open_parent(const char *root, const char *inner)
{
    AUTO_CLOSE int directory = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_FREE char *names = xstrdup(inner);

    for (char *rest = names, *name; directory >= 0 && (name = strsep(&rest, "/"));) {
        if (!*name || word_in(name, ". .."))
            return -EINVAL;
        if (!rest)
            return take_fd(&directory);

        AUTO_CLOSE int above = directory;

        mkdirat(above, name, 0777);
        directory = openat(above, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }
    return -errno;
}

static int keep_current(struct restoring *restoring, const char *path, const char *inner)
{
    struct attic *attic = restoring->attic;
    struct record record = {RECORD_VERSION, .time = time(NULL), .path = inner};
    AUTO_TEXT struct text bytes = {0};
    int r = version_of_path(path, &record.version);

    if (r < 0 || !record.version.mode || S_ISDIR(record.version.mode))
        return r;
    if (restoring->journal < 0 &&
        (restoring->journal = run_open(attic->shelf, &restoring->head)) < 0)
        return restoring->journal;
    r = store_put(&attic->store, path, INT64_MAX, &record.version);
    journal_encode(&bytes, &record);
    journal_encode(&bytes, &(struct record){RECORD_CHANGED, .path = inner});
    return r < 0 ? r : journal_append(restoring->journal, &bytes);
}

static int write_draft(const struct store *store, const struct version *version, int directory,
                       const char *draft)
{
    AUTO_CLOSE int object = store_open_object(store, version);
    AUTO_TEXT struct text target = {0};

    if (object < 0)
        return object;
    if (S_ISLNK(version->mode)) {
        int r = file_read_fd(object, PATH_MAX, &target);

        return r == 0 && symlinkat(text_string(&target), directory, draft) < 0 ? -errno : r;
    }

    AUTO_CLOSE int file = openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    return file < 0 ? -errno : store_copy_content(object, file);
}

/* Only root can give a file to another, and a file that is ours is better than none. */
static int set_owner_and_mode(int directory, const char *name, const struct version *version)
{
    if (fchownat(directory, name, version->uid, version->gid, AT_SYMLINK_NOFOLLOW) < 0 &&
        errno != EPERM && errno != EINVAL)
        return -errno;
    return S_ISLNK(version->mode) ||
                   fchmodat(directory, name, version->mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0
               ? 0
               : -errno;
}

/* It may hold any amount, so it is moved and not copied. */
static int move_directory_aside(int directory, const char *name, const char *path)
{
    AUTO_FREE char *aside = xasprintf("%.200s.%lld", name, (long long)time(NULL));

    if (unlinkat(directory, name, AT_REMOVEDIR) == 0 || errno == ENOENT || errno == ENOTDIR)
        return 0;
    if (renameat2(directory, name, directory, aside, RENAME_NOREPLACE) < 0)
        return -errno;
    notice("the directory that stood at %s is now called %s", path, aside);
    return 0;
}

static int put_file(struct restoring *restoring, const struct record *record, int directory,
                    const char *path)
{
    AUTO_FREE char *draft = xasprintf(".liveguard-restore-%d", getpid());
    const char *name = basename(path);
    int r = write_draft(&restoring->attic->store, &record->version, directory, draft);

    if (r == 0)
        r = set_owner_and_mode(directory, draft, &record->version);
    if (r == 0)
        r = keep_current(restoring, path, record->path);
    if (r == 0)
        r = move_directory_aside(directory, name, path);
    if (r == 0 && renameat(directory, draft, directory, name) < 0)
        r = -errno;
    if (r < 0)
        unlinkat(directory, draft, 0);
    return r;
}

/* It gets its mode at the end, since that may not let us write in it. */
static int put_directory(struct restoring *restoring, const struct record *record, int directory,
                         const char *path)
{
    const char *name = basename(path);
    int r = keep_current(restoring, path, record->path);

    if (r == 0 && unlinkat(directory, name, 0) < 0 && errno != ENOENT && errno != EISDIR)
        r = -errno;
    return r == 0 && mkdirat(directory, name, 0700) < 0 && errno != EEXIST ? -errno : r;
}

static const char *word_failure(int code)
{
    switch (code) {
    case -ENOTDIR:
        return "a symlink or a file stands in place of a directory above it";
    case -ENOENT:
        return "its copy is no longer kept";
    case -EBADMSG:
        return "its copy is damaged";
    case -ESTALE:
        return "something keeps writing to it";
    default:
        return strerror(-code);
    }
}

static int put(struct restoring *restoring, const struct record *record, bool is_last_step)
{
    AUTO_FREE char *path = path_join(restoring->attic->root, record->path);
    AUTO_CLOSE int directory = open_parent(restoring->attic->root, record->path);
    int r = directory < 0  ? directory
            : is_last_step ? set_owner_and_mode(directory, basename(path), &record->version)
            : S_ISDIR(record->version.mode) ? put_directory(restoring, record, directory, path)
                                            : put_file(restoring, record, directory, path);

    if (r < 0)
        error_printf(0, "cannot restore %s: %s", path, word_failure(r));
    else if (!S_ISDIR(record->version.mode))
        print_line("restored %s", record->path);
    return r;
}

static void close_journal(struct restoring *restoring)
{
    AUTO_TEXT struct text bytes = {0};

    journal_encode(&bytes, &(struct record){.type = RECORD_END});
    if (restoring->journal >= 0 && journal_append(restoring->journal, &bytes) == 0)
        notice("to undo this: liveguard-bpf restore --run %s", restoring->head.name);
    cleanup_close(&restoring->journal);
}

int restore_put_back(const struct wish *wish, struct error *error)
{
    AUTO_ATTIC struct attic attic;
    struct choice choice = {0};
    size_t failures = 0;

    prctl(PR_SET_NAME, KEEPER_NAME);

    int r = attic_open(&attic, wish, error);

    if (r == 0)
        r = attic_choose(&attic, wish, &choice, error);

    AUTO_FREE const struct record **records = choice.records;

    if (r < 0)
        return r;
    if (!choice.count)
        return review_explain_nothing(&attic, wish, error);

    int64_t now = clock_ns(CLOCK_REALTIME);
    AUTO_FREE char *name = xasprintf(RUN_OF_RESTORE "%llx", (long long)(now / NS_PER_MS));
    struct restoring restoring = {
        &attic, {attic.root, name, "", now, DAYS, choice.run->journal.records->version.size}, -1};

    for (size_t i = 0; i < choice.count; i++)
        failures += put(&restoring, records[i], false) < 0;
    for (size_t i = choice.count; i-- > 0;)
        failures += S_ISDIR(records[i]->version.mode) && put(&restoring, records[i], true) < 0;
    close_journal(&restoring);
    review_mention_dropped(&attic, choice.run);
    return failures ? error_set(error, EIO, "%zu could not be restored, and %s as before", failures,
                                failures == 1 ? "is" : "are")
                    : 0;
}
