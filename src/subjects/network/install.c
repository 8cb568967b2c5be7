#include "subjects/network/install.h"

#include <string.h>

#include "base/alloc.h"
#include "kernel/marks.h"
#include "subjects/network/endpoint.h"
#include "subjects/network/relay.h"
#include "subjects/network/settings.h"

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

/* Several lists may name one port or range, each with a bit of its own. */
static void merge_marks(struct marks *marks)
{
    size_t kept = 0;

    qsort(marks->items, marks->count, sizeof(struct mark), marks_compare_keys);
    array_for_each(mark, marks->items, marks->count)
        if (kept && marks_compare_keys(mark, &marks->items[kept - 1]) == 0)
            marks->items[kept - 1].value |= mark->value;
        else
            marks->items[kept++] = *mark;
    marks->count = kept;
}

static void add_ports(struct terms *terms, const struct strlist *ports, enum lg_port_use use)
{
    strlist_for_each(port, ports)
        add_mark(terms, LG_MARK_CONNECT_PORT, strtoull(port, NULL, 10), use);
}

static void add_endpoint(struct terms *terms, const struct endpoint *endpoint,
                         enum lg_standing standing)
{
    switch (endpoint->kind) {
    case ENDPOINT_PORT:
        add_mark(terms, LG_MARK_CONNECT_PORT, endpoint->port, LG_PORT_LOCAL);
        break;
    case ENDPOINT_NAME:
        add_mark(terms, LG_MARK_CONNECT_PORT, endpoint->port, LG_PORT_NAMED);
        break;
    case ENDPOINT_PROGRAM:
        add_mark(terms, LG_MARK_CONNECT_PROGRAM, hash_whole_name(endpoint->name), true);
        break;
    case ENDPOINT_SOCKET: /* those are in a table */
        break;
    case ENDPOINT_RANGE:
        add_mark(terms, LG_MARK_CONNECT_RANGE,
                 lg_range_hash(&endpoint->address, endpoint->prefix, endpoint->port), standing);
        if (!terms->has_prefix[endpoint->prefix])
            add_mark(terms, LG_MARK_CONNECT_PREFIX, terms->prefix_count++, endpoint->prefix + 1);
        terms->has_prefix[endpoint->prefix] = true;
    }
}

static int add_entries(struct terms *terms, const struct strlist *entries,
                       enum lg_standing standing, struct error *error)
{
    strlist_for_each(entry, entries) {
        struct endpoint endpoint;
        int r = endpoint_parse(entry, &endpoint, error);

        if (r < 0)
            return error_prefix(error, r, "connect.allow: ");
        add_endpoint(terms, &endpoint, standing);
    }
    return 0;
}

static int gather(struct terms *terms, const struct spec *spec, struct error *error)
{
    add_mark(terms, LG_MARK_CONNECT_SETTING, LG_CONNECT_BROWSES, IS_SET(spec, browse));
    add_ports(terms, VALUES(spec, web_ports), LG_PORT_WEB);
    add_ports(terms, VALUES(spec, proxies),
              LG_PORT_WEB | LG_PORT_PROXY | (IS_SET(spec, offline) ? 0 : LG_PORT_FETCH));
    if (!IS_SET(spec, offline)) {
        add_ports(terms, VALUES(spec, remote_ports), LG_PORT_OPEN);
        add_ports(terms, VALUES(spec, fetch_ports), LG_PORT_FETCH);
        add_mark(terms, LG_MARK_CONNECT_PORT, 0,
                 VALUES(spec, remote_ports)->count ? LG_PORT_OPEN : 0);
    }
    return add_entries(terms, VALUES(spec, silent), LG_ADDRESS_SILENT, error)
               ?: add_entries(terms, VALUES(spec, connect_allow), LG_ADDRESS_ALLOWED, error)
               ?: add_entries(terms, VALUES(spec, addresses), LG_ADDRESS_NAMED, error);
}

static bool comes_of_entries(__u32 kind)
{
    return kind >= LG_MARK_CONNECT_PORT && kind <= LG_MARK_CONNECT_PROGRAM;
}

int connect_update(struct guard guard, const struct spec *spec, struct error *error)
{
    struct terms terms = {.guard = guard.slot->ledger.id};

    if (!detours_are_needed(spec))
        return 0;

    int r = gather(&terms, spec, error);

    merge_marks(&terms.marks);
    if (r == 0)
        r = marks_replace(guard, &terms.marks, comes_of_entries, error);
    marks_free(&terms.marks);
    return r;
}
