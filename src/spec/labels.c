#include "spec/labels.h"

#include <string.h>

#include "base/text.h"
#include "spec/hashes.h"

void labels_add_marks(struct spec *spec, const struct policy *policy)
{
    uint64_t rank = 0, operand;

    strlist_for_each(name, &policy->label_variables)
        spec_add_mark(spec, LG_MARK_LABEL_VARIABLE, hash_text(name, strlen(name)), ++rank);
    strlist_for_each(pair, &policy->label_operands) {
        size_t length = strcspn(pair, "=");

        if (parse_number(pair + length + 1, UINT32_MAX, &operand) == 0)
            spec_add_mark(spec, LG_MARK_LABEL_SCRIPT, hash_text(pair, length), operand);
    }
}
