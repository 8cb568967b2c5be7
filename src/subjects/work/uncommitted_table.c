#include "subjects/work/uncommitted_table.h"

#include <string.h>

#include "base/alloc.h"
#include "subjects/work/survey_table.h"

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

int uncommitted_add_table(struct spec *spec, __u32 number, const __u64 *places, size_t count,
                          struct error *error)
{
    size_t page_count = count / PLACES_A_PAGE + 1;
    bool fits = page_count <= LG_PAGES_MAX;
    AUTO_FREE struct lg_page *pages = xcalloc(fits ? page_count : 1, sizeof(*pages));

    for (size_t i = 0; fits && i < count; i++)
        fits = insert(&pages[lg_uncommitted_page(places[i], page_count)], places[i]);
    if (!fits)
        return error_set(error, E2BIG,
                         "%zu uncommitted files are too many to keep.\n"
                         "  List generated ones in .gitignore, or do without: --allow uncommitted",
                         count);
    pages[0].words[0] = page_count;
    spec_add_table(spec, (int)number,
                   (struct policy_table){(uint32_t *)TAKE(pages), page_count * LG_PAGE_WORDS});
    return 0;
}
