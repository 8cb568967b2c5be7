/* What the kernel and the loader share about commands, besides the tables in match/. */
#pragma once

#include "subjects/table.h"

enum lg_commands_mark_kind {
    LG_MARK_BINDING = LG_MARKS_OF_COMMANDS, /* text of the name -> text of the value */
};
