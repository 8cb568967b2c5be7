/* The inits, and the names under which their programs, packages and archives go. */
#pragma once

enum init_kind {
    INIT_NONE,
    INIT_TINI,
    INIT_DUMB_INIT,
    INIT_CATATONIT,
    INIT_S6,
    INIT_KINDS,
};

const char *init_name(enum init_kind kind);

/* The init that a program is, such as /sbin/tini-static or s6-overlay's /init. */
enum init_kind init_of_program(const char *path);

/* The init in a program, package, archive, URL or image, such as "tini=0.19.0-1". */
enum init_kind init_of_artifact(const char *word);
