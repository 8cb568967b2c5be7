/* The subjects, as both sides number them: their rules, marks and tables. */
#pragma once

#include "subjects/cgroups/rules.h"
#include "subjects/cloud/rules.h"
#include "subjects/commands/rules.h"
#include "subjects/containers/rules.h"
#include "subjects/databases/rules.h"
#include "subjects/files/rules.h"
#include "subjects/git/rules.h"
#include "subjects/network/rules.h"
#include "subjects/services/rules.h"
#include "subjects/signals/rules.h"
#include "subjects/work/rules.h"

/* A rule is its name, its id, whether it is waivable, its state before any profile, and its advice.
 */
#define LG_RULES(RULE)                                                                             \
    LG_RULES_OF_SIGNALS(RULE)                                                                      \
    LG_RULES_OF_COMMANDS(RULE)                                                                     \
    LG_RULES_OF_GIT(RULE)                                                                          \
    LG_RULES_OF_WORK(RULE)                                                                         \
    LG_RULES_OF_FILES(RULE)                                                                        \
    LG_RULES_OF_SERVICES(RULE)                                                                     \
    LG_RULES_OF_CGROUPS(RULE)                                                                      \
    LG_RULES_OF_NETWORK(RULE)                                                                      \
    LG_RULES_OF_DATABASES(RULE)                                                                    \
    LG_RULES_OF_CONTAINERS(RULE)                                                                   \
    LG_RULES_OF_CLOUD(RULE)

/* A subject numbers its kinds of mark from here, in its abi.h. */
enum {
    LG_MARKS_OF_FILES = 0x100, /* those of these two are made anew whenever paths are resolved */
    LG_MARKS_OF_GIT = 0x200,
    LG_MARKS_OF_GIT_POLICY = 0x300,
    LG_MARKS_OF_COMMANDS = 0x400,
    LG_MARKS_OF_SERVICES = 0x500,
    LG_MARKS_OF_CGROUPS = 0x600,
    LG_MARKS_OF_NETWORK = 0x700,
    LG_MARKS_OF_DATABASES = 0x800,
    LG_MARKS_OF_CONTAINERS = 0x900,
    LG_MARKS_OF_WORK = 0xa00,
    LG_MARKS_OF_RELAY = 0xb00,
    LG_MARKS_OF_CLOUD = 0xc00,
};

/* And its relay's requests from here. */
enum {
    LG_RELAY_OPS_OF_CONTAINERS = 0x100,
    LG_RELAY_OPS_OF_NETWORK = 0x200,
};

static inline int lg_mark_follows_paths(unsigned kind)
{
    return kind >= LG_MARKS_OF_FILES && kind < LG_MARKS_OF_GIT_POLICY;
}

/* A guard's arrays of words. */
enum lg_table {
    LG_TABLE_COMMANDS,
    LG_TABLE_ENV,
    LG_TABLE_RULES,
    LG_TABLE_PROGRAM, /* these two are bytes: see kernel/legend.h */
    LG_TABLE_RECORD,
    /* Lists of globs. Each takes turns with the next number, so that it changes in one step. */
    LG_TABLE_UNITS = 6,
    LG_TABLE_DATABASES = 8,
    LG_TABLE_DATABASE_SOCKETS = 10,
    LG_TABLE_SOCKETS = 12, /* of connect.allow */
};
