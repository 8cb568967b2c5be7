/* Writes a trie of globs into a table as a deterministic automaton: see match/automaton.h. */
#pragma once

#include "match/words.h"
#include "policy/policy.h"
#include "policy/trie.h"

#define AUTOMATON_STATES_MAX 500000

/* A table that is being written. Its limits cover all automata in it together. */
struct table_writer {
    struct policy_table *table;
    size_t capacity;
    size_t work;
};

/* Returns the word's index. */
uint32_t table_append(struct table_writer *writer, uint32_t word);
/* Returns -E2BIG if the table is too large, or took too long to write. */
MUST_CHECK int table_check_limits(const struct table_writer *writer, struct error *error);

/*
 * Appends the automaton and gives its first state. Returns -ERANGE, with the table as it was, if
 * that takes more than `max_states`.
 */
MUST_CHECK int automaton_write(const struct trie *trie, size_t max_states,
                               struct table_writer *writer, uint32_t *start, struct error *error);

/* Globs that need not share one automaton. */
struct automata {
    size_t glob_count;
    int (*add_glob)(struct trie *trie, const void *globs, size_t index, struct error *error);
    const void *globs;

    uint32_t *starts; /* the caller frees them, also after a failure */
    size_t count;
    size_t last_tried; /* after a failure, the glob to blame */
};

/* Appends as many automata as keep each small: globs with several stars multiply its states. */
MUST_CHECK int automata_write(struct automata *automata, struct table_writer *writer,
                              struct error *error);
