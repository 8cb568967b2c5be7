#include "subjects/network/install.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "kernel/marks.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/settings.h"

#define OWN_NET "/proc/self/ns/net"

struct terms {
    __u32 guard;
    struct marks marks;
    bool has_prefix[LG_ADDRESS_BITS + 1];
    size_t prefix_count;
};

static void add_mark(struct terms *terms, __u32 kind, __u64 hash, __u64 value)
{
    *ARRAY_PUSH(terms->marks.items, terms->marks.count) =
        (struct mark){{terms->guard, kind, hash}, value};
}

static void add_endpoint(struct terms *terms, const struct endpoint *endpoint)
{
    switch (endpoint->kind) {
    case ENDPOINT_PORT:
        add_mark(terms, LG_MARK_CONNECT_PORT, endpoint->port, true);
        break;
    case ENDPOINT_PROGRAM:
        add_mark(terms, LG_MARK_CONNECT_PROGRAM, hash_name(endpoint->name, strlen(endpoint->name)),
                 true);
        break;
    case ENDPOINT_SOCKET: /* those are in a table */
        break;
    case ENDPOINT_RANGE:
        add_mark(terms, LG_MARK_CONNECT_RANGE,
                 lg_range_hash(&endpoint->address, endpoint->prefix, endpoint->port), true);
        if (!terms->has_prefix[endpoint->prefix])
            add_mark(terms, LG_MARK_CONNECT_PREFIX, terms->prefix_count++, endpoint->prefix + 1);
        terms->has_prefix[endpoint->prefix] = true;
    }
}

static int gather(struct terms *terms, const struct spec *spec, struct error *error)
{
    struct stat net;

    if (stat(OWN_NET, &net) < 0)
        return error_errno(error, "cannot read %s", OWN_NET);
    add_mark(terms, LG_MARK_CONNECT_SETTING, LG_CONNECT_HOME_NET, net.st_ino);
    if (!IS_SET(spec, offline) && VALUES(spec, remote_ports)->count) {
        /* It stands for what has no ports, such as ping. */
        add_mark(terms, LG_MARK_CONNECT_OPEN_PORT, 0, true);
        strlist_for_each(port, VALUES(spec, remote_ports))
            add_mark(terms, LG_MARK_CONNECT_OPEN_PORT, strtoull(port, NULL, 10), true);
    }
    strlist_for_each(entry, VALUES(spec, connect_allow)) {
        struct endpoint endpoint;
        int r = endpoint_parse(entry, &endpoint, error);

        if (r < 0)
            return error_prefix(error, r, "connect.allow: ");
        add_endpoint(terms, &endpoint);
    }
    return 0;
}

int connect_install(struct guard guard, const struct spec *spec, struct error *error)
{
    struct terms terms = {.guard = guard.slot->ledger.id};

    if (!spec_rule_on(spec, LG_RULE_LIVE_SERVICE) && !spec_rule_on(spec, LG_RULE_REMOTE) &&
        !spec_rule_on(spec, LG_RULE_DATABASE))
        return 0;

    int r = gather(&terms, spec, error);

    for (size_t i = 0; r == 0 && i < terms.marks.count; i++)
        r = marks_set(guard.enforcer, terms.marks.items[i], error);
    marks_free(&terms.marks);
    return r;
}
