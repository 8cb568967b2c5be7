/* The entries of connect.allow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "subjects/network/abi.h"

enum endpoint_kind {
    ENDPOINT_PORT,    /* on this machine */
    ENDPOINT_SOCKET,  /* a glob for a path, or for @NAME */
    ENDPOINT_PROGRAM, /* of the listener */
    ENDPOINT_NAME,    /* of a host, or *.DOMAIN */
    ENDPOINT_RANGE,
};

struct endpoint {
    enum endpoint_kind kind;
    const char *name; /* within the entry */
    struct lg_address address;
    unsigned prefix; /* in bits of `address` */
    uint16_t port;   /* 0: all */
};

/* Whether the entry is a socket's path, which the caller must make absolute. */
bool endpoint_is_path(const char *entry);

/* Checks an entry and adds it, and a path also without its links. */
MUST_CHECK int endpoint_add(const char *entry, struct strlist *entries, struct error *error);

/* The host of an entry that gives one by name, or else NULL. */
char *endpoint_host_name(const char *entry, uint16_t *port);

MUST_CHECK int endpoint_parse_port(const char *text, uint16_t *port, struct error *error);
/* It asks no file system, and no name server. */
MUST_CHECK int endpoint_parse(const char *entry, struct endpoint *endpoint, struct error *error);

/* "10.0.0.1" or "fd00::1". */
char *endpoint_address_text(const struct lg_address *address);
/* As an entry: "10.0.0.1:80" or "[fd00::1]:80", or for port 0 the address alone. */
char *endpoint_entry(const char *address, unsigned port);
