/* The input is SQL, and then the text of a string, which must hide no statement and show none. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "subjects/databases/sql.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool count_drops(void *drops, struct sql_act act)
{
    *(int *)drops += act.deed == SQL_DROPS;
    return true;
}

static int drops_in(struct sql_dialect dialect, const void *text, size_t size)
{
    AUTO_FREE char *exact = memcpy(xcalloc(size ?: 1, 1), text, size);
    int drops = 0;

    sql_read((struct sql_words){dialect, exact, exact + size}, count_drops, &drops);
    return drops;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int form = 0; form < 4; form++) {
        struct sql_dialect dialect = {form & 1, form & 2};
        AUTO_TEXT struct text batch = {0};

        drops_in(dialect, data, size);
        text_add(&batch, "SELECT '");
        for (size_t i = 0; i < size; i++)
            for (int copies = 1 + (data[i] == '\'' || (data[i] == '\\' && dialect.escapes));
                 copies--;)
                text_add_bytes(&batch, &data[i], 1);
        text_add(&batch, "'; DROP DATABASE live");
        if (drops_in(dialect, batch.data, batch.length) != 1)
            abort();
    }
    return 0;
}
