/* What the lint found, and what it could not judge. */
#pragma once

#include "base/strlist.h"
#include "initlint/source.h"

/* The id of an entry that is no finding, and leaves the exit status alone. */
#define FINDING_NOTE "note"

struct finding {
    char *file;
    int line;
    const char *id;
    char *message;
};

struct findings {
    struct finding *items;
    size_t count;
};

#define AUTO_FINDINGS CLEANUP(findings_free)

void findings_add(struct findings *findings, struct place place, const char *id, const char *format,
                  ...) __attribute__((format(printf, 4, 5)));
/* Orders by file and line, and drops repeats, as from services that share an image. */
void findings_sort(struct findings *findings);
bool findings_any(const struct findings *findings);

/* Findings go to stdout, and notes to stderr. */
void findings_print(const struct findings *findings);
void findings_print_json(const struct findings *findings);
void findings_free(struct findings *findings);
