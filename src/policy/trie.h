/* Globs that share their common beginnings: a nondeterministic automaton. Node 0 is the root. */
#pragma once

#include "policy/glob.h"

#define TRIE_NODES_MAX 500000

struct trie_node {
    struct glob_token token; /* that leads here */
    uint32_t star;           /* the child that is a star, or 0 */
    uint32_t child;          /* the first of the others, or 0 */
    uint32_t sibling;
    uint32_t flags; /* of the globs that end here */
    uint32_t label; /* the first of theirs, counted from 1 */
};

struct trie_label {
    uint32_t value;
    uint32_t next; /* counted from 1 */
};

struct trie {
    struct trie_node *nodes;
    size_t count;
    struct trie_label *labels;
    size_t label_count;
    size_t work; /* comparisons so far */
};

#define AUTO_TRIE CLEANUP(trie_free)

/* A match of the glob will set `flags`, and yield `label` unless that is 0. */
MUST_CHECK int trie_add(struct trie *trie, const struct glob *glob, uint32_t flags, uint32_t label,
                        struct error *error);
void trie_free(struct trie *trie);
