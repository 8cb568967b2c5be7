#include "kernel/uncommitted.h"

#include <string.h>

#include "base/alloc.h"
#include "kernel/marks.h"

/* Half full, a page takes two or three probes, and all but never overflows. */
#define PLACES_A_PAGE (LG_UNCOMMITTED_SLOTS / 2)

_Static_assert(2 + 2 * LG_UNCOMMITTED_SLOTS == LG_PAGE_WORDS, "the slots fill a page");

static bool insert(struct lg_page *page, __u64 place)
{
    for (__u32 probe = 0; probe < LG_UNCOMMITTED_SLOTS; probe++) {
        __u32 *words = &page->words[lg_uncommitted_word(place, probe)];
        __u64 held = words[0] | (__u64)words[1] << 32;

        if (!held || held == place) {
            words[0] = place;
            words[1] = place >> 32;
            return true;
        }
    }
    return false;
}

static int install_table(struct guard guard, const struct spec_uncommitted *listed, size_t count,
                         struct error *error)
{
    size_t page_count = count / PLACES_A_PAGE + 1;
    bool fits = page_count <= LG_PAGES_MAX;
    AUTO_FREE struct lg_page *pages = xcalloc(fits ? page_count : 1, sizeof(*pages));

    for (size_t i = 0; fits && i < count; i++)
        fits = insert(&pages[lg_uncommitted_page(listed[i].place, page_count)], listed[i].place);
    if (!fits)
        return error_set(error, E2BIG,
                         "%zu uncommitted files are too many to keep.\n"
                         "  List generated ones in .gitignore, or do without: --allow uncommitted",
                         count);
    pages[0].words[0] = page_count;
    return marks_set_table(guard.engine, guard.slot, listed->table, pages,
                           page_count * LG_PAGE_WORDS, error);
}

int uncommitted_install(struct guard guard, const struct spec *spec, struct error *error)
{
    const struct spec_uncommitted *listed = spec->uncommitted;
    int r = 0;

    for (size_t first = 0, end = 0; r == 0 && first < spec->uncommitted_count; first = end) {
        __u64 table = listed[first].table;

        if (table < LG_SURVEY_FIRST_TABLE || table >= LG_SURVEY_FIRST_TABLE + LG_SURVEYS_MAX)
            return error_set(error, EINVAL, "a survey of uncommitted work is damaged");
        while (end < spec->uncommitted_count && listed[end].table == table)
            end++;
        r = install_table(guard, listed + first, end - first, error);
    }
    return r;
}
