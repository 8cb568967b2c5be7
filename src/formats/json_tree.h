/* JSON as the tree that YAML files have, because json-c's own objects know no line numbers. */
#pragma once

#include "formats/document.h"

MUST_CHECK int json_tree_parse(const char *name, const char *text, struct document *document,
                               struct error *error);
