/*
 * Finds the database that a query takes away, a byte at a time: "Lexical Structure" in PostgreSQL's
 * manual. Only the first statement is read. The server refuses DROP DATABASE beside any other
 * statement, and inside a function.
 */
#pragma once

#include "portable.h"

/* The server cuts a longer name to this length. */
#define PG_NAME_MAX 63

enum pg_news {
    PG_NOTHING,
    PG_OPENS, /* these three come with a name */
    PG_DROPS,
    PG_RENAMES,
    PG_UNREADABLE,
    PG_FOREIGN,  /* this is not PostgreSQL's protocol */
    PG_HARMLESS, /* the rest of the query does not matter */
};

struct pg_name {
    char text[PG_NAME_MAX + 1]; /* not terminated */
    __u32 length;
};

enum pg_lexeme {
    PG_BETWEEN_WORDS,
    PG_IN_WORD,
    PG_IN_QUOTES,
    PG_AFTER_QUOTE,
    PG_AFTER_DASH,
    PG_IN_LINE_COMMENT,
    PG_AFTER_SLASH,
    PG_IN_COMMENT,
    PG_IN_COMMENT_AFTER_STAR,
    PG_IN_COMMENT_AFTER_SLASH,
};

/* DROP DATABASE [IF EXISTS] name, or ALTER DATABASE name RENAME. */
enum pg_expected {
    PG_EXPECT_VERB,
    PG_EXPECT_DATABASE,
    PG_EXPECT_NAME_OR_IF,
    PG_EXPECT_EXISTS,
    PG_EXPECT_NAME,
    PG_EXPECT_RENAME,
};

struct pg_sql {
    __u64 word; /* packed */
    __u32 comment_depth;
    __u8 lexeme;
    __u8 expected;
    __u8 alters;
    __u8 padding;
};

/* A word of up to eight bytes as a number, the last byte lowest. Longer ones are all the same. */
#define PG_LONG_WORD (~0ULL)

LG_INLINE __u64 pg_pack(__u64 word, __u8 byte)
{
    return word >> 56 ? PG_LONG_WORD : word << 8 | byte;
}

#define PG_PACK_AT(text, at)                                                                       \
    ((at) < sizeof(text) - 1                                                                       \
         ? (__u64)(text)[(at) % sizeof(text)] << (sizeof(text) - 2 - (at)) % 8 * 8                 \
         : 0)
#define PG_PACKED(text)                                                                            \
    (PG_PACK_AT(text, 0) | PG_PACK_AT(text, 1) | PG_PACK_AT(text, 2) | PG_PACK_AT(text, 3) |       \
     PG_PACK_AT(text, 4) | PG_PACK_AT(text, 5) | PG_PACK_AT(text, 6) | PG_PACK_AT(text, 7))

LG_INLINE void pg_name_add(struct pg_name *name, __u8 byte)
{
    __u64 length = name->length;

    LG_HIDE(length);
    if (length < PG_NAME_MAX) {
        name->text[length] = (char)byte;
        name->length++;
    }
}

LG_INLINE bool pg_expects_name(const struct pg_sql *sql)
{
    return sql->expected == PG_EXPECT_NAME_OR_IF || sql->expected == PG_EXPECT_NAME;
}

LG_INLINE int pg_expect(struct pg_sql *sql, bool fits, enum pg_expected next)
{
    sql->expected = next;
    return fits ? PG_NOTHING : PG_HARMLESS;
}

LG_INLINE int pg_word_ends(struct pg_sql *sql)
{
    __u64 word = sql->word;

    sql->lexeme = PG_BETWEEN_WORDS;
    switch (sql->expected) {
    case PG_EXPECT_VERB:
        sql->alters = word == PG_PACKED("alter");
        return pg_expect(sql, sql->alters || word == PG_PACKED("drop"), PG_EXPECT_DATABASE);
    case PG_EXPECT_DATABASE:
        return pg_expect(sql, word == PG_PACKED("database"),
                         sql->alters ? PG_EXPECT_NAME : PG_EXPECT_NAME_OR_IF);
    case PG_EXPECT_NAME_OR_IF:
        return word == PG_PACKED("if") ? pg_expect(sql, true, PG_EXPECT_EXISTS) : PG_DROPS;
    case PG_EXPECT_EXISTS:
        return word == PG_PACKED("exists") ? pg_expect(sql, true, PG_EXPECT_NAME) : PG_DROPS;
    case PG_EXPECT_NAME:
        return sql->alters ? pg_expect(sql, true, PG_EXPECT_RENAME) : PG_DROPS;
    default:
        return word == PG_PACKED("rename") ? PG_RENAMES : PG_HARMLESS;
    }
}

LG_INLINE bool pg_is_word_byte(__u8 byte)
{
    return (__u8)((byte | 0x20) - 'a') < 26 || (__u8)(byte - '0') < 10 || byte == '_' ||
           byte == '$' || byte >= 0x80;
}

LG_INLINE void pg_word_add(struct pg_sql *sql, struct pg_name *name, __u8 byte)
{
    if (sql->lexeme == PG_IN_WORD && (__u8)(byte - 'A') < 26)
        byte |= 0x20;
    sql->word = pg_pack(sql->word, byte);
    if (pg_expects_name(sql))
        pg_name_add(name, byte);
}

/* Whatever is no word ends the statement, and "IF" was then a name. */
LG_INLINE int pg_other_token(const struct pg_sql *sql)
{
    return sql->expected == PG_EXPECT_EXISTS ? PG_DROPS : PG_HARMLESS;
}

LG_INLINE int pg_between_words(struct pg_sql *sql, struct pg_name *name, __u8 byte)
{
    if (byte == '"' || pg_is_word_byte(byte)) {
        /* A quoted word is no keyword. */
        sql->word = byte == '"' ? PG_LONG_WORD : 0;
        sql->lexeme = byte == '"' ? PG_IN_QUOTES : PG_IN_WORD;
        if (pg_expects_name(sql))
            name->length = 0;
        if (byte != '"')
            pg_word_add(sql, name, byte);
    } else if (byte == '-' || byte == '/') {
        sql->lexeme = byte == '-' ? PG_AFTER_DASH : PG_AFTER_SLASH;
    } else if (byte != ' ' && (byte < '\t' || byte > '\r') &&
               (byte != ';' || sql->expected != PG_EXPECT_VERB)) {
        return pg_other_token(sql);
    }
    return PG_NOTHING;
}

LG_INLINE void pg_in_comment(struct pg_sql *sql, __u8 byte)
{
    if (sql->lexeme == PG_IN_COMMENT_AFTER_STAR && byte == '/') {
        sql->lexeme = --sql->comment_depth ? PG_IN_COMMENT : PG_BETWEEN_WORDS;
    } else if (sql->lexeme == PG_IN_COMMENT_AFTER_SLASH && byte == '*') {
        sql->comment_depth++;
        sql->lexeme = PG_IN_COMMENT;
    } else {
        sql->lexeme = byte == '*'   ? PG_IN_COMMENT_AFTER_STAR
                      : byte == '/' ? PG_IN_COMMENT_AFTER_SLASH
                                    : PG_IN_COMMENT;
    }
}

/* Returns an enum pg_news. Any but PG_NOTHING is the last for this query. */
LG_FUNCTION int pg_sql_read(struct pg_sql *sql, struct pg_name *name, __u32 byte)
{
    if (!sql || !name)
        return PG_HARMLESS;

    int news = PG_NOTHING;

    switch (sql->lexeme) {
    case PG_IN_WORD:
    case PG_AFTER_QUOTE:
        if (sql->lexeme == PG_IN_WORD ? !pg_is_word_byte(byte) : byte != '"') {
            news = pg_word_ends(sql);
            break;
        }
        if (sql->lexeme == PG_AFTER_QUOTE)
            sql->lexeme = PG_IN_QUOTES;
        pg_word_add(sql, name, byte);
        return PG_NOTHING;
    case PG_BETWEEN_WORDS:
        break;
    case PG_IN_QUOTES:
        if (byte == '"')
            sql->lexeme = PG_AFTER_QUOTE;
        else
            pg_word_add(sql, name, byte);
        return byte ? PG_NOTHING : PG_HARMLESS;
    case PG_AFTER_DASH:
        sql->lexeme = PG_IN_LINE_COMMENT;
        return byte == '-' ? PG_NOTHING : PG_HARMLESS;
    case PG_IN_LINE_COMMENT:
        if (byte == '\n' || byte == '\r')
            sql->lexeme = PG_BETWEEN_WORDS;
        return byte ? PG_NOTHING : pg_other_token(sql);
    case PG_AFTER_SLASH:
        sql->lexeme = PG_IN_COMMENT;
        sql->comment_depth = 1;
        return byte == '*' ? PG_NOTHING : PG_HARMLESS;
    default:
        pg_in_comment(sql, byte);
        return byte ? PG_NOTHING : PG_HARMLESS;
    }
    return news ? news : pg_between_words(sql, name, byte);
}
