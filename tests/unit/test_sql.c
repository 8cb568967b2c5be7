/* What statements are found to do. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/text.h"
#include "subjects/databases/sql.h"

struct example {
    const char *statements;
    const char *story;
};

static bool tell(void *story, struct sql_act act)
{
    static const char *const deeds[] = {"reads", "changes", "ends",  "lifts",   "asks",   "alone",
                                        "uses",  "creates", "drops", "renames", "alters", "server"};

    text_addf(story, "%s%s%s;", deeds[act.deed], act.name ? " " : "", act.name ?: "");
    return true;
}

static void check(struct sql_dialect dialect, const struct example *examples, size_t count)
{
    array_for_each(example, examples, count) {
        AUTO_FREE char *text = xstrdup(example->statements);
        AUTO_TEXT struct text story = {0};

        sql_read((struct sql_words){dialect, text, text + strlen(text)}, tell, &story);
        if (!same_string(text_string(&story), example->story))
            fail_msg("%s: %s", example->statements, text_string(&story));
    }
}

static void postgres(void **state)
{
    static const struct example examples[] = {
        {" ; -- DROP DATABASE a", ""},
        {"select 1; Drop Database If Exists Live", "reads;drops live;"},
        {"commit; drop database if", "ends;drops if;"},
        {"/* a /* nested */ ; */ DROP DATABASE \"A \"\"b\"\"\" (FORCE)", "drops A \"b\";"},
        {"SELECT ';drop database a', $x$;$$;$x$, E'\\';', \";\"; TRUNCATE t", "reads;changes;"},
        {"SELECT '\\'; DROP DATABASE a", "reads;drops a;"},
        {"SELECT $1, a$b$; DROP DATABASE a", "reads;drops a;"},
        {"ALTER DATABASE a RENAME TO b", "renames a;creates b;"},
        {"ALTER DATABASE a OWNER TO b; ALTER SYSTEM RESET ALL", "alters a;server ALTER SYSTEM;"},
        {"DROP SCHEMA live; DELETE FROM live.t", "changes;changes;"},
        {"BEGIN READ WRITE; SET LOCAL transaction_read_only = off", "reads;asks;reads;lifts;"},
        {"ROLLBACK TO a; COMMIT AND CHAIN; END", "reads;reads;ends;"},
        {"COMMIT AND NO CHAIN", "ends;"},
        {"EXPLAIN DELETE FROM t; EXPLAIN (ANALYZE) DELETE FROM t", "reads;changes;"},
        {"WITH a AS (DELETE FROM t RETURNING 1) SELECT 1; DISCARD ALL", "changes;alone;"},
    };

    (void)state;
    check((struct sql_dialect){false, false}, examples, ARRAY_SIZE(examples));
}

static void mysql(void **state)
{
    static const struct example examples[] = {
        {"use `A``b`; # ; drop database a\nselect '\\';', \"\\\";\"", "uses A`b;reads;"},
        {"/*!40000 DROP SCHEMA IF EXISTS `Live`*/; /* DROP DATABASE b */", "drops Live;"},
        {"CREATE DATABASE /*!32312 IF NOT EXISTS*/ a", "creates a;"},
        {"CREATE OR REPLACE DATABASE a", "drops a;creates a;"},
        {"SELECT 1--1; DROP DATABASE a", "reads;drops a;"},
        {"ALTER DATABASE CHARACTER SET utf8; ALTER SCHEMA a READ ONLY = 1", "changes;alters a;"},
        {"INSERT INTO a.t (x) SELECT b.x FROM c.t b", "changes;changes a;"},
        {"UPDATE t JOIN b.u ON t.x = u.x, c.v SET t.x = d.x", "changes;changes b;changes c;"},
        {"DELETE FROM t WHERE t.x IN (SELECT x FROM a.t)", "changes;"},
        {"DROP TABLE a.t, `b` . u", "changes;changes a;changes b;"},
        {"RENAME TABLE a.t TO b.t; CREATE TABLE t LIKE a.t",
         "changes;changes a;changes b;changes;"},
        {"ALTER TABLE t ADD c float DEFAULT 1.5", "changes;"},
        {"WITH c AS (SELECT 1) DELETE FROM a.t", "changes;changes a;"},
        {"SET STATEMENT max_statement_time = 1 FOR TRUNCATE a.t", "changes;changes a;"},
        {"ANALYZE DELETE FROM a.t", "changes;changes a;"},
        {"GRANT ALL ON a.* TO b", "changes;"},
        {"SET a = @@GLOBAL.b, @global = 1", "reads;"},
        {"SET a = 1, @@global.b = 2", "reads;server SET GLOBAL;"},
        {"START TRANSACTION; SHUTDOWN", "reads;server SHUTDOWN;"},
    };

    (void)state;
    check((struct sql_dialect){true, true}, examples, ARRAY_SIZE(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(postgres), cmocka_unit_test(mysql)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
