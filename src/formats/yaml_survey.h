/* Finds what Compose files have and the tree reader refuses: tags, and further documents. */
#pragma once

#include <stddef.h>

enum yaml_tag {
    YAML_UNTAGGED,
    YAML_TAG_RESET,
    YAML_TAG_OVERRIDE,
};

struct yaml_tagged {
    size_t node; /* its index among the document's nodes, in the order in which they start */
    enum yaml_tag tag;
};

struct yaml_survey {
    size_t length; /* of the first document */
    struct yaml_tagged *tags;
    size_t tag_count;
};

/* Blanks out the first document's local tags in `text`. Syntax errors are left to the reader. */
void yaml_survey(char *text, struct yaml_survey *survey);
