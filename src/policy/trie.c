#include "policy/trie.h"

#include <string.h>

#include "base/alloc.h"
#include "match/automaton.h"

#define TRIE_WORK_MAX 8000000

static bool same_token(const struct glob_token *a, const struct glob_token *b)
{
    return a->kind == b->kind && memcmp(&a->bytes, &b->bytes, sizeof(a->bytes)) == 0;
}

static uint32_t child_for(struct trie *trie, uint32_t parent, const struct glob_token *token)
{
    bool star = token->kind == GLOB_STAR;
    uint32_t first = star ? trie->nodes[parent].star : trie->nodes[parent].child;

    for (uint32_t child = first; child; child = trie->nodes[child].sibling, trie->work++)
        if (same_token(&trie->nodes[child].token, token))
            return child;
    *ARRAY_PUSH(trie->nodes, trie->count) = (struct trie_node){.token = *token, .sibling = first};
    *(star ? &trie->nodes[parent].star : &trie->nodes[parent].child) = trie->count - 1;
    return trie->count - 1;
}

int trie_add(struct trie *trie, const struct glob *glob, uint32_t flags, uint32_t label,
             struct error *error)
{
    struct trie_node *node;
    uint32_t at = 0;

    if (trie->count + glob->count > TRIE_NODES_MAX || trie->work > TRIE_WORK_MAX)
        return error_set(error, E2BIG, "the globs are past the limit of what a table can hold");
    if (!trie->count)
        (void)ARRAY_PUSH(trie->nodes, trie->count);
    for (size_t i = 0; i < glob->count; i++)
        at = child_for(trie, at, &glob->tokens[i]);
    node = &trie->nodes[at];
    node->flags |= flags;
    if (label) {
        *ARRAY_PUSH(trie->labels, trie->label_count) = (struct trie_label){label, node->label};
        node->label = trie->label_count;
        node->flags |= LG_LABELLED;
    }
    return 0;
}

void trie_free(struct trie *trie)
{
    free(trie->nodes);
    free(trie->labels);
    *trie = (struct trie){0};
}
