/* Whatever the file, an insertion keeps each of its bytes, in order. */
#include <stdint.h>
#include <string.h>

#include "base/alloc.h"
#include "formats/yaml_insert.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *before = xstrndup((const char *)data, size);
    AUTO_STRLIST struct strlist items = {0};
    AUTO_TEXT struct text file = {0};
    const char *kept = before;

    text_add(&file, before);
    strlist_add(&items, "new");
    if (yaml_insert(&file, "write.allow", &items, &items, &(struct error){0}) < 0)
        return 0;
    for (const char *at = text_string(&file); *at; at++)
        kept += *at == *kept;
    if (*kept || !strstr(text_string(&file), "new"))
        abort();
    return 0;
}
