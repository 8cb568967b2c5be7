#include "subjects/work/runs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/work/store.h"

#define SECONDS_A_DAY 86400

static int newest_first(const void *a, const void *b)
{
    int64_t one = ((const struct run *)a)->began, other = ((const struct run *)b)->began;

    return (one < other) - (one > other);
}

int runs_read(const char *shelf, struct runs *runs, struct error *error)
{
    AUTO_FREE char *directory = path_join(shelf, "runs");
    AUTO_STRLIST struct strlist names = {0};
    int r = file_list(directory, &names);

    if (r < 0 && r != -ENOENT)
        return error_set(error, r, "cannot read %s: %s", directory, strerror(-r));
    strlist_for_each(name, &names) {
        AUTO_FREE char *file = path_join(directory, name);
        AUTO_JOURNAL struct journal journal = {0};

        r = *name == '.' ? -ENOENT : journal_read(file, &journal);
        /* A power cut can leave an empty one. */
        if (r == -ENOENT || r == -EBADMSG)
            continue;
        if (r < 0)
            return error_set(error, r, "cannot read %s: %s", file, strerror(-r));

        const struct record *head = journal.records;

        array_for_each(record, journal.records, journal.count)
            head = record->type == RECORD_HEAD ? record : head;

        const char *space = strchrnul(head->note, ' ');

        *ARRAY_PUSH(runs->items, runs->count) =
            (struct run){TAKE(file),
                         xstrndup(head->note, space - head->note),
                         space + !!*space,
                         (int64_t)head->version.stamp,
                         false,
                         journal};
        journal = (struct journal){0};
    }
    if (runs->count)
        qsort(runs->items, runs->count, sizeof(*runs->items), newest_first);
    return 0;
}

void runs_free(struct runs *runs)
{
    array_for_each(run, runs->items, runs->count) {
        free(run->file);
        free(run->name);
        journal_free(&run->journal);
    }
    free(runs->items);
    *runs = (struct runs){0};
}

bool run_has_ended(const struct run *run)
{
    return run->journal.records[run->journal.count - 1].type == RECORD_END;
}

char *run_file(const char *shelf, const struct run_head *head)
{
    return xasprintf("%s/runs/%lld", shelf, (long long)head->began);
}

void run_encode_head(struct text *bytes, const struct run_head *head)
{
    AUTO_FREE char *note = xasprintf("%s %s", head->name, head->address);

    journal_encode(bytes, &(struct record){
                              .type = RECORD_HEAD,
                              .time = time(NULL) + head->days * SECONDS_A_DAY,
                              .version = {.size = head->bytes_max, .stamp = head->began},
                              .path = head->root,
                              .note = note,
                          });
}

int run_open(const char *shelf, const struct run_head *head)
{
    AUTO_FREE char *file = run_file(shelf, head);
    AUTO_FREE char *directory = path_parent(file);
    AUTO_TEXT struct text bytes = {0};
    int r = store_make_directory(directory);

    run_encode_head(&bytes, head);
    if (r == 0 && access(file, F_OK) < 0)
        r = journal_replace(file, &bytes);

    AUTO_CLOSE int journal = r < 0 ? -1 : open(file, O_RDWR | O_APPEND | O_CLOEXEC);

    if (r == 0 && (journal < 0 || flock(journal, LOCK_SH) < 0))
        r = -errno;
    return r < 0 ? r : take_fd(&journal);
}
