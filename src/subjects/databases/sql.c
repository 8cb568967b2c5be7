#include "subjects/databases/sql.h"

#include <string.h>

#include "base/text.h"

#define READING                                                                                    \
    "SELECT TABLE VALUES SHOW DESC DESCRIBE HELP SET RESET BEGIN START SAVEPOINT RELEASE DECLARE " \
    "FETCH MOVE CLOSE PREPARE EXECUTE DEALLOCATE LISTEN UNLISTEN COPY LOCK UNLOCK CHECKSUM KILL ("
#define CHANGING "INSERT UPDATE DELETE REPLACE MERGE"
#define MYSQL_BEYOND "SHUTDOWN RESTART INSTALL UNINSTALL PURGE CLONE CHANGE STOP"

struct statement {
    struct sql_words words;
    struct sql_word word; /* the current one. It stays at the end */
    bool (*take)(void *context, struct sql_act act);
    void *context;
    bool has_stopped;
};

static void advance(struct statement *statement)
{
    if (statement->word.kind != SQL_END)
        statement->word = sql_next(&statement->words);
}

static bool skip(struct statement *statement, const char *list)
{
    bool fits = sql_is(statement->word, list);

    if (fits)
        advance(statement);
    return fits;
}

static void tell(struct statement *statement, enum sql_deed deed, const char *name)
{
    statement->has_stopped =
        statement->has_stopped ||
        !statement->take(statement->context, (struct sql_act){deed, name, statement->word});
}

static void tell_name(struct statement *statement, enum sql_deed deed)
{
    AUTO_FREE char *name = sql_name(statement->words.dialect, statement->word);

    tell(statement, name ? deed : SQL_CHANGES, name);
    advance(statement);
}

/* "IF" may also be a name. */
static void skip_condition(struct statement *statement)
{
    struct statement ahead = *statement;

    if (!skip(&ahead, "IF"))
        return;
    skip(&ahead, "NOT");
    if (skip(&ahead, "EXISTS"))
        *statement = ahead;
}

/* From within parentheses to past their end. */
static void skip_group(struct statement *statement)
{
    for (size_t depth = 1; depth && statement->word.kind != SQL_END; advance(statement))
        depth += (size_t)sql_is(statement->word, "(") - sql_is(statement->word, ")");
}

/*
 * MySQL can name a table of any database. What is changed is named before the values, the
 * conditions and the queries; a qualified name in those is a column's, or is only read.
 */
static void read_targets(struct statement *statement, bool joins)
{
    for (bool is_condition = false; statement->word.kind != SQL_END && !statement->has_stopped;) {
        struct sql_word word = statement->word;

        if (sql_is(word, "SET WHERE VALUES VALUE SELECT WITH LIKE REFERENCES ORDER FOR BEGIN "
                         "RETURNING RETURNS CHECK"))
            return;
        advance(statement);
        if (sql_is(word, "(") && (!joins || is_condition || sql_is(statement->word, "SELECT WITH")))
            skip_group(statement);
        else if (joins && sql_is(word, "ON JOIN ,"))
            is_condition = sql_is(word, "ON");
        else if (!is_condition && skip(statement, ".")) {
            AUTO_FREE char *name = sql_name(statement->words.dialect, word);

            if (name && name[strspn(name, DIGITS)] && statement->word.kind != SQL_SIGN)
                tell(statement, SQL_CHANGES, name);
            advance(statement);
        }
    }
}

static void read_change(struct statement *statement, struct sql_word verb)
{
    tell(statement, SQL_CHANGES, NULL);
    if (statement->words.dialect.is_mysql && !sql_is(verb, "GRANT REVOKE DO"))
        read_targets(statement, sql_is(verb, "UPDATE DELETE"));
}

static void read_alter_database(struct statement *statement)
{
    struct statement ahead = *statement;

    if (statement->words.dialect.is_mysql &&
        sql_is(statement->word, "DEFAULT CHARACTER CHARSET COLLATE COMMENT ENCRYPTION READ")) {
        tell(statement, SQL_CHANGES, NULL);
        return;
    }
    advance(&ahead);

    bool renames = skip(&ahead, "RENAME") && skip(&ahead, "TO");

    tell_name(statement, renames ? SQL_RENAMES : SQL_ALTERS);
    if (renames) {
        statement->words = ahead.words;
        statement->word = ahead.word;
        tell_name(statement, SQL_CREATES);
    }
}

static void read_definition(struct statement *statement, struct sql_word verb)
{
    bool is_mysql = statement->words.dialect.is_mysql;
    bool replaces = skip(statement, "OR") && skip(statement, "REPLACE");

    if (sql_is(verb, "ALTER") && sql_is(statement->word, is_mysql ? "INSTANCE" : "SYSTEM")) {
        tell(statement, SQL_REACHES_SERVER, is_mysql ? "ALTER INSTANCE" : "ALTER SYSTEM");
    } else if (!skip(statement, is_mysql ? "DATABASE SCHEMA" : "DATABASE")) {
        read_change(statement, verb);
    } else if (sql_is(verb, "ALTER")) {
        read_alter_database(statement);
    } else {
        skip_condition(statement);

        struct statement again = *statement;

        if (replaces) {
            tell_name(&again, SQL_DROPS);
            statement->has_stopped = again.has_stopped;
        }
        tell_name(statement, sql_is(verb, "DROP") ? SQL_DROPS : SQL_CREATES);
    }
}

/* For SET, BEGIN and their like. A scope stands first in an assignment, or after @@. */
static void read_settings(struct statement *statement, bool assigns)
{
    for (bool is_first = true; statement->word.kind != SQL_END;) {
        struct sql_word word = statement->word;

        advance(statement);
        if (assigns && is_first && sql_is(word, "GLOBAL PERSIST PERSIST_ONLY") &&
            !sql_is(statement->word, "= :"))
            tell(statement, SQL_REACHES_SERVER, "SET GLOBAL");
        else if (sql_is(word, "READ") && sql_is(statement->word, "WRITE"))
            tell(statement, SQL_ASKS_TO_WRITE, NULL);
        else if (sql_is(word, "TRANSACTION_READ_ONLY TX_READ_ONLY"))
            tell(statement, SQL_LIFTS_READ_ONLY, NULL);
        is_first = sql_is(word, ",") || (is_first && sql_is(word, "@"));
    }
}

/* WITH and EXPLAIN stand before the verb, and so do MariaDB's SET STATEMENT and ANALYZE. */
static struct sql_word find_verb(struct statement *statement)
{
    struct statement ahead = *statement;

    if (skip(&ahead, "SET") && skip(&ahead, "STATEMENT")) {
        while (ahead.word.kind != SQL_END && !skip(&ahead, "FOR"))
            advance(&ahead);
        *statement = ahead;
    }

    ahead = *statement;
    if (skip(&ahead, "ANALYZE") && sql_is(ahead.word, "SELECT " CHANGING))
        *statement = ahead;

    struct sql_word verb = statement->word;
    bool runs = sql_is(verb, "WITH");

    advance(statement);
    if (!runs && !sql_is(verb, "EXPLAIN"))
        return verb;
    while (statement->word.kind != SQL_END) {
        struct sql_word word = statement->word;

        advance(statement);
        runs |= sql_is(word, "ANALYZE");
        if (sql_is(word, "(") && statement->words.dialect.is_mysql)
            skip_group(statement);
        else if (sql_is(word, "SELECT") || (runs && sql_is(word, CHANGING)))
            return word;
    }
    return (struct sql_word){SQL_WORD, "SELECT", sizeof("SELECT") - 1};
}

static void read_statement(struct statement *statement)
{
    bool is_mysql = statement->words.dialect.is_mysql;
    struct sql_word verb = find_verb(statement);

    if (sql_is(verb, "CREATE DROP ALTER")) {
        read_definition(statement, verb);
    } else if (is_mysql && sql_is(verb, "USE")) {
        tell_name(statement, SQL_USES);
    } else if (is_mysql &&
               (sql_is(verb, MYSQL_BEYOND) ||
                (sql_is(verb, "RESET START") && !sql_is(statement->word, "TRANSACTION")))) {
        tell(statement, SQL_REACHES_SERVER,
             sql_is(verb, "SHUTDOWN RESTART") ? "SHUTDOWN" : "for replication or plugins");
    } else if (sql_is(verb, "COMMIT END ROLLBACK ABORT")) {
        skip(statement, "WORK TRANSACTION");
        tell(statement,
             skip(statement, "TO") || (skip(statement, "AND") && skip(statement, "CHAIN"))
                 ? SQL_READS
                 : SQL_ENDS_TRANSACTION,
             NULL);
    } else if (sql_is(verb, "DISCARD")) {
        tell(statement, SQL_RUNS_ALONE, NULL);
    } else if (sql_is(verb, READING)) {
        tell(statement, SQL_READS, NULL);
        if (sql_is(verb, "SET RESET BEGIN START"))
            read_settings(statement, is_mysql && sql_is(verb, "SET"));
    } else {
        read_change(statement, verb);
    }
}

void sql_read(struct sql_words words, bool (*take)(void *context, struct sql_act act),
              void *context)
{
    struct statement statement = {words, .take = take, .context = context};

    while (statement.words.at < statement.words.end && !statement.has_stopped) {
        statement.word = sql_next(&statement.words);
        if (statement.word.kind != SQL_END)
            read_statement(&statement);
        /* Without a semicolon, no other statement can follow. */
        if (statement.word.kind != SQL_END &&
            !memchr(statement.words.at, ';', statement.words.end - statement.words.at))
            return;
        while (statement.word.kind != SQL_END)
            advance(&statement);
    }
}
