/* Which inits a build stage holds, as far as its instructions show, and where they lie. */
#pragma once

#include "base/strlist.h"
#include "initlint/known.h"

struct inventory {
    struct strlist paths[INIT_KINDS]; /* each an init's file, or a directory around it */
    struct strlist run;               /* the programs and scripts that the stage itself runs */
};

bool inventory_has(const struct inventory *inventory, enum init_kind kind);
/* The init that was put at exactly `path`, under whatever name. */
enum init_kind inventory_at(const struct inventory *inventory, const char *path);

void inventory_add(struct inventory *inventory, enum init_kind kind, const char *path);
/* Adds the inits that a copy of `source` in `from` to `destination` brings along. */
void inventory_copy(struct inventory *inventory, const struct inventory *from, const char *source,
                    const char *destination);
/* Forgets the inits at or below `path`. */
void inventory_remove(struct inventory *inventory, const char *path);
void inventory_free(struct inventory *inventory);
