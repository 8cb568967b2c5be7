#include "kernel/census.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "kernel/pins.h"

static int compare_pids(const void *a, const void *b)
{
    const struct lg_census_row *left = a, *right = b;

    return (left->local_pid > right->local_pid) - (left->local_pid < right->local_pid);
}

static void add_rows(struct census *census, const struct lg_census_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!census->count ||
            memcmp(&census->rows[census->count - 1], &rows[i], sizeof(*rows)) != 0)
            *ARRAY_PUSH(census->rows, census->count) = rows[i];
}

int census_take(const struct enforcer *enforcer, struct census *census, struct error *error)
{
    AUTO_CLOSE int link = pins_open(enforcer->build, "links", "lg_census_0");
    AUTO_CLOSE int reader = link < 0 ? -1 : bpf_iter_create(link);
    struct lg_census_row rows[256];

    census_free(census);
    while (reader >= 0) {
        ssize_t size = read(reader, rows, sizeof(rows));

        if (size < 0 && errno != EAGAIN && errno != EINTR)
            break;
        if (size > 0)
            add_rows(census, rows, size / sizeof(*rows));
        if (size != 0)
            continue;
        if (census->count)
            qsort(census->rows, census->count, sizeof(*rows), compare_pids);
        return 0;
    }
    return error_errno(error, "cannot list the processes");
}

void census_free(struct census *census)
{
    free(census->rows);
    *census = (struct census){0};
}

const struct lg_census_row *census_find(const struct census *census, pid_t pid)
{
    struct lg_census_row key = {.local_pid = pid};

    return census->count ? bsearch(&key, census->rows, census->count, sizeof(key), compare_pids)
                         : NULL;
}

bool census_row_in(const struct lg_census_row *row, __u32 guard)
{
    for (int i = 0; row && i < LG_NESTING_MAX; i++)
        if (row->guards[i] == guard)
            return true;
    return false;
}

const struct lg_census_row *census_next(const struct census *census, __u32 guard,
                                        const struct lg_census_row *row)
{
    for (size_t i = row ? (size_t)(row - census->rows) : 0; i < census->count; i++)
        if ((!row || census->rows[i].local_pid != row->local_pid) &&
            census_row_in(&census->rows[i], guard))
            return &census->rows[i];
    return NULL;
}

size_t census_count(const struct census *census, __u32 guard)
{
    size_t count = 0;

    for (const struct lg_census_row *row = NULL; (row = census_next(census, guard, row));)
        count++;
    return count;
}
