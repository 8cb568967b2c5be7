/* How an automaton reads its table: in pages in the kernel, and in one piece in a process. */
#pragma once

#include "layout.h"
#include "portable.h"

#ifdef __bpf__

/* The includer has declared the functions of bpf/core/maps.h. */
typedef __u32 lg_table; /* the guard's id */
typedef const struct lg_page *lg_words;

#define lg_table_word table_word
#define lg_table_page table_page
#define lg_page_word page_word
#define lg_address_of address_of
#define lg_byte_at(address) ((__u8)kernel_word(address))
#define lg_word_on_page(page, first, offset) ((void)(first), (page)->words[offset])

#else

#include "match/words.h"

typedef const struct policy_table *lg_table;
typedef lg_table lg_words;

LG_INLINE __u32 lg_page_word(lg_words page, __u32 index)
{
    return index < page->count ? page->words[index] : 0;
}

#define lg_address_of(pointer) ((__u64)(uintptr_t)(pointer))
#define lg_byte_at(address) (*(const __u8 *)(uintptr_t)(address))
#define lg_word_on_page(page, first, offset) lg_page_word((page), (first) + (offset))
#define lg_table_page(table, kind, index) ((void)(kind), (table))
#define lg_table_word(table, kind, index) ((void)(kind), lg_page_word((table), (index)))

#endif
