/* JSON as the tree that YAML files have, because json-c's own objects know no line numbers. */
#pragma once

#include "formats/document.h"

MUST_CHECK int json_tree_parse(struct document *document, const char *text, struct error *error);
