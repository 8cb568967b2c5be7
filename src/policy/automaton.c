/* The subset construction: each state stands for the set of trie nodes that an input reaches. */
#include "policy/automaton.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "match/automaton.h"

/* In nodes visited. It bounds both the time and the memory that any policy can take. */
#define TABLE_WORK_MAX 60000000
#define WORK_PER_STORED_NODE 4
#define WORK_PER_LOOKUP 8

/* Globs are split among automata when one would take more states than this. */
#define STATES_PER_NODE 4

/* Stands for every byte that no token in reach lists. */
#define OTHER_BYTE 256

struct node_list {
    uint32_t *items;
    size_t count;
};

struct subset {
    uint32_t first; /* in builder.members */
    uint32_t count;
    uint32_t hash;
    uint32_t state;
};

/* An edge that only some bytes take, in the list for one of them. */
struct listed_edge {
    uint32_t node;
    uint32_t next; /* counted from 1 */
};

struct builder {
    const struct trie *trie;
    struct table_writer *writer;
    struct subset *subsets;
    size_t subset_count;
    struct node_list members;
    uint32_t *slots; /* a hash table of subsets, counted from 1 */
    size_t slot_count;
    /* The nodes that one byte can lead to from the current subset: */
    struct node_list wide_edges; /* wildcards and ends, which each byte has to try */
    struct listed_edge *listed_edges;
    size_t listed_count;
    size_t listed_capacity;
    uint32_t first_listed[OTHER_BYTE + 1]; /* counted from 1 */
    struct node_list reached;              /* the nodes that a certain byte does lead to */
    uint32_t *reached_in; /* for each node, the round in which it was last reached */
    uint32_t round;
};

/* Appends zeroed words and returns the index of the first. */
static uint32_t table_extend(struct table_writer *writer, size_t count)
{
    struct policy_table *table = writer->table;
    size_t first = table->count;

    table->count += count;
    if (table->count > writer->capacity) {
        writer->capacity = table->count * 2;
        table->words = xreallocarray(table->words, writer->capacity, sizeof(uint32_t));
    }
    memset(table->words + first, 0, count * sizeof(uint32_t));
    return first;
}

uint32_t table_append(struct table_writer *writer, uint32_t word)
{
    uint32_t index = table_extend(writer, 1);

    writer->table->words[index] = word;
    return index;
}

int table_check_limits(const struct table_writer *writer, struct error *error)
{
    if (writer->table->count > LG_TABLE_WORDS_MAX)
        return error_set(error, E2BIG, "the compiled rules are larger than the limit of %zu MiB",
                         LG_TABLE_WORDS_MAX * sizeof(uint32_t) >> 20);
    if (writer->work > TABLE_WORK_MAX)
        return error_set(error, E2BIG, "the globs are past the limit of what a table can hold");
    return 0;
}

static void builder_free(struct builder *builder)
{
    free(builder->subsets);
    free(builder->members.items);
    free(builder->slots);
    free(builder->wide_edges.items);
    free(builder->listed_edges);
    free(builder->reached.items);
    free(builder->reached_in);
}

static void begin_round(struct builder *builder)
{
    builder->round++;
    builder->reached.count = 0;
}

static void mark_reached(struct builder *builder, uint32_t node)
{
    if (builder->reached_in[node] == builder->round)
        return;
    builder->reached_in[node] = builder->round;
    builder->reached.items[builder->reached.count++] = node;
}

/* A star may match nothing, so it is reached together with the node before it. */
static void reach(struct builder *builder, uint32_t node)
{
    mark_reached(builder, node);
    if (builder->trie->nodes[node].star)
        mark_reached(builder, builder->trie->nodes[node].star);
}

/* A sum, so that the order of the nodes does not matter. */
static uint32_t hash_reached(const struct builder *builder)
{
    uint32_t sum = 0;

    for (size_t i = 0; i < builder->reached.count; i++) {
        uint64_t mixed = (builder->reached.items[i] + 1) * 0x9e3779b97f4a7c15ULL;

        sum += ((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL) >> 32;
    }
    return sum;
}

static bool is_reached_set(const struct builder *builder, const struct subset *subset)
{
    if (subset->count != builder->reached.count)
        return false;
    for (size_t i = 0; i < subset->count; i++)
        if (builder->reached_in[builder->members.items[subset->first + i]] != builder->round)
            return false;
    return true;
}

static void grow_slots(struct builder *builder)
{
    free(builder->slots);
    builder->slot_count = builder->slot_count ? builder->slot_count * 4 : 16;
    builder->slots = xcalloc(builder->slot_count, sizeof(uint32_t));
    for (size_t i = 0; i < builder->subset_count; i++) {
        size_t slot = builder->subsets[i].hash;

        while (builder->slots[slot &= builder->slot_count - 1])
            slot++;
        builder->slots[slot] = i + 1;
    }
}

/* Lists the labels of the reached nodes, then where that list starts. */
static void write_labels(struct builder *builder)
{
    const struct trie *trie = builder->trie;
    struct policy_table *table = builder->writer->table;
    uint32_t list = table->count;

    for (size_t i = 0; i < builder->reached.count; i++) {
        uint32_t at = trie->nodes[builder->reached.items[i]].label;

        for (; at; at = trie->labels[at - 1].next)
            table_append(builder->writer, trie->labels[at - 1].value);
    }
    table_append(builder->writer, 0);
    table_append(builder->writer, list);
}

/* The range field for the bytes that some edge lists. */
static uint32_t range_of(const struct byte_set *listed)
{
    uint32_t first = 0;
    uint32_t last = 0;

    for (uint32_t i = 0; i < ARRAY_SIZE(listed->bits); i++) {
        if (!listed->bits[i])
            continue;
        if (!first)
            first = i * 64 + __builtin_ctzll(listed->bits[i]);
        last = i * 64 + 63 - __builtin_clzll(listed->bits[i]);
    }
    return first ? first | (last - first + 1) << 8 : 0;
}

static struct byte_set listed_after(const struct trie *trie, const uint32_t *nodes, size_t count)
{
    struct byte_set listed = {0};

    for (size_t i = 0; i < count; i++)
        for (uint32_t at = trie->nodes[nodes[i]].child; at; at = trie->nodes[at].sibling)
            for (size_t part = 0; part < ARRAY_SIZE(listed.bits); part++)
                listed.bits[part] |= trie->nodes[at].token.bytes.bits[part];
    return listed;
}

/* Makes room for the row of the reached nodes, which fill_row() completes later. */
static uint32_t new_state(struct builder *builder)
{
    const struct node_list *reached = &builder->reached;
    struct byte_set listed = listed_after(builder->trie, reached->items, reached->count);
    uint32_t range = range_of(&listed);
    uint32_t flags = 0;
    uint32_t row;
    bool goes_on = false;

    for (size_t i = 0; i < reached->count; i++) {
        flags |= builder->trie->nodes[reached->items[i]].flags;
        goes_on |= builder->trie->nodes[reached->items[i]].child != 0;
    }
    if (flags & LG_LABELLED)
        write_labels(builder);
    else if (!goes_on)
        return flags;
    row = table_extend(builder->writer, LG_ROW_BYTES + (range >> 8));
    builder->writer->table->words[row + LG_ROW_RANGE] = range;
    return flags | row;
}

static uint32_t add_subset(struct builder *builder, uint32_t hash)
{
    struct subset subset = {builder->members.count, builder->reached.count, hash,
                            new_state(builder)};

    for (size_t i = 0; i < subset.count; i++)
        *ARRAY_PUSH(builder->members.items, builder->members.count) = builder->reached.items[i];
    builder->writer->work += (size_t)subset.count * WORK_PER_STORED_NODE;
    *ARRAY_PUSH(builder->subsets, builder->subset_count) = subset;
    return subset.state;
}

static uint32_t state_of_reached(struct builder *builder)
{
    uint32_t hash = hash_reached(builder);
    size_t slot = hash;

    if (!builder->reached.count)
        return 0;
    builder->writer->work += WORK_PER_LOOKUP + builder->reached.count;
    if (builder->subset_count * 2 >= builder->slot_count)
        grow_slots(builder);
    for (; builder->slots[slot &= builder->slot_count - 1]; slot++) {
        const struct subset *known = &builder->subsets[builder->slots[slot] - 1];

        if (known->hash == hash && is_reached_set(builder, known))
            return known->state;
    }
    builder->slots[slot] = builder->subset_count + 1;
    return add_subset(builder, hash);
}

static bool wide_token_takes(const struct glob_token *token, unsigned byte)
{
    if (byte == 0 || token->kind == GLOB_END)
        return byte == 0 && token->kind == GLOB_END;
    return byte == OTHER_BYTE || !byte_set_has(&token->bytes, byte);
}

/* Uses up the byte's list of edges. */
static uint32_t state_after(struct builder *builder, unsigned byte)
{
    const struct node_list *wide = &builder->wide_edges;

    begin_round(builder);
    for (size_t i = 0; i < wide->count; i++)
        if (wide_token_takes(&builder->trie->nodes[wide->items[i]].token, byte))
            reach(builder, wide->items[i]);
    for (uint32_t at = builder->first_listed[byte]; at; at = builder->listed_edges[at - 1].next)
        reach(builder, builder->listed_edges[at - 1].node);
    builder->first_listed[byte] = 0;
    builder->writer->work += wide->count;
    return state_of_reached(builder);
}

static void list_edge(struct builder *builder, uint8_t byte, uint32_t node)
{
    if (builder->listed_count == builder->listed_capacity) {
        builder->listed_capacity = builder->listed_capacity * 2 + 16;
        builder->listed_edges = xreallocarray(builder->listed_edges, builder->listed_capacity,
                                              sizeof(*builder->listed_edges));
    }
    builder->listed_edges[builder->listed_count++] =
        (struct listed_edge){node, builder->first_listed[byte]};
    builder->first_listed[byte] = builder->listed_count;
}

static void add_edge(struct builder *builder, uint32_t node)
{
    const struct glob_token *token = &builder->trie->nodes[node].token;

    if (token->kind != GLOB_ONE_OF) {
        builder->wide_edges.items[builder->wide_edges.count++] = node;
        return;
    }
    for (size_t part = 0; part < ARRAY_SIZE(token->bytes.bits); part++)
        for (uint64_t bits = token->bytes.bits[part]; bits; bits &= bits - 1)
            list_edge(builder, part * 64 + __builtin_ctzll(bits), node);
}

static void gather_edges(struct builder *builder, const struct subset *subset)
{
    const struct trie_node *nodes = builder->trie->nodes;

    builder->wide_edges.count = 0;
    builder->listed_count = 0;
    for (size_t i = 0; i < subset->count; i++) {
        uint32_t node = builder->members.items[subset->first + i];

        if (nodes[node].token.kind == GLOB_STAR)
            add_edge(builder, node);
        for (uint32_t child = nodes[node].child; child; child = nodes[child].sibling)
            add_edge(builder, child);
    }
    builder->writer->work += builder->listed_count;
}

static void set_word(struct builder *builder, uint32_t index, uint32_t value)
{
    builder->writer->table->words[index] = value;
}

/* The bytes that some wide edge treats otherwise than the byte before. */
static struct byte_set wide_borders(const struct builder *builder)
{
    struct byte_set borders = {0};

    for (size_t i = 0; i < builder->wide_edges.count; i++) {
        const uint64_t *bits = builder->trie->nodes[builder->wide_edges.items[i]].token.bytes.bits;

        for (size_t part = 0; part < ARRAY_SIZE(borders.bits); part++)
            borders.bits[part] |=
                bits[part] ^ (bits[part] << 1 | (part ? bits[part - 1] >> 63 : 0));
    }
    return borders;
}

static int fill_row(struct builder *builder, struct subset subset, struct error *error)
{
    struct byte_set listed =
        listed_after(builder->trie, builder->members.items + subset.first, subset.count);
    uint32_t row = LG_ROW(subset.state);
    uint32_t range = range_of(&listed);
    uint32_t other;
    int result = 0;

    gather_edges(builder, &subset);
    other = state_after(builder, OTHER_BYTE);
    set_word(builder, row + LG_ROW_OTHER, other);
    set_word(builder, row + LG_ROW_END, state_after(builder, 0));

    struct byte_set borders = wide_borders(builder);
    uint32_t plain = 0; /* after a byte that takes only wide edges, such as each of [!a-z] */
    bool has_plain = false;

    for (uint32_t i = 0; i < range >> 8 && result == 0; i++) {
        uint8_t byte = (range & 0xff) + i;
        bool is_plain = !builder->first_listed[byte];
        uint32_t state = other;

        has_plain &= !byte_set_has(&borders, byte);
        if (is_plain && has_plain) {
            state = plain;
        } else if (byte_set_has(&listed, byte)) {
            state = state_after(builder, byte);
            result = table_check_limits(builder->writer, error);
        }
        plain = is_plain ? state : plain;
        has_plain |= is_plain;
        set_word(builder, row + LG_ROW_BYTES + i, state);
    }
    return result < 0 ? result : table_check_limits(builder->writer, error);
}

int automaton_write(const struct trie *trie, size_t max_states, struct table_writer *writer,
                    uint32_t *start, struct error *error)
{
    CLEANUP(builder_free) struct builder builder = {.trie = trie, .writer = writer};
    size_t words_before = writer->table->count;
    int result;

    *start = 0;
    if (!trie->count)
        return 0;
    builder.subsets = xcalloc(1, sizeof(*builder.subsets));
    builder.members.items = xcalloc(1, sizeof(uint32_t));
    builder.listed_edges = xcalloc(1, sizeof(*builder.listed_edges));
    builder.wide_edges.items = xcalloc(trie->count, sizeof(uint32_t));
    builder.reached.items = xcalloc(trie->count, sizeof(uint32_t));
    builder.reached_in = xcalloc(trie->count, sizeof(uint32_t));
    writer->work += trie->work + trie->count;
    begin_round(&builder);
    reach(&builder, 0);
    *start = state_of_reached(&builder);
    result = table_check_limits(writer, error);
    for (size_t i = 0; i < builder.subset_count && result == 0; i++) {
        if (builder.subset_count > max_states) {
            writer->table->count = words_before;
            return error_set(error, ERANGE,
                             "the globs are too complex: they pass the limit of %zu states",
                             max_states);
        }
        if (LG_ROW(builder.subsets[i].state))
            result = fill_row(&builder, builder.subsets[i], error);
    }
    return result;
}

static int write_some(struct automata *automata, size_t first, size_t count,
                      struct table_writer *writer, struct error *error)
{
    AUTO_TRIE struct trie trie = {0};
    uint32_t start;
    int result = 0;

    automata->last_tried = first + count - 1;
    for (size_t i = first; result == 0 && i < first + count; i++)
        result = automata->add_glob(&trie, automata->globs, i, error);
    if (result == 0)
        result =
            automaton_write(&trie, count > 1 ? trie.count * STATES_PER_NODE : AUTOMATON_STATES_MAX,
                            writer, &start, error);
    if (result == 0)
        *ARRAY_PUSH(automata->starts, automata->count) = start;
    return result;
}

/* Takes as many globs at a time as fit: half as many after a failure, twice after a success. */
int automata_write(struct automata *automata, struct table_writer *writer, struct error *error)
{
    size_t count = automata->glob_count;

    for (size_t done = 0; done < automata->glob_count;) {
        count = MIN(count, automata->glob_count - done);

        int result = write_some(automata, done, count, writer, error);

        if (result == 0) {
            done += count;
            count *= 2;
        } else if (result == -ERANGE && count > 1) {
            count /= 2;
        } else {
            return result;
        }
    }
    return 0;
}
