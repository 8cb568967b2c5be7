/* IP addresses, and the network namespaces that have them. */
#pragma once

#include "endpoint.h"
#include "lib/pid.h"

#define IPV4_MAPPED __builtin_bswap32(0xffff)
#define NET_STEPS_MAX (1 << 16)

INLINE struct lg_address ipv4_address(u32 word)
{
    return (struct lg_address){{0, 0, IPV4_MAPPED, word}};
}

INLINE bool is_ipv4(const struct lg_address *address)
{
    return !(address->words[0] | address->words[1] | (address->words[2] ^ IPV4_MAPPED));
}

INLINE bool same_address(const struct lg_address *a, const struct lg_address *b)
{
    return !((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) |
             (a->words[2] ^ b->words[2]) | (a->words[3] ^ b->words[3]));
}

INLINE bool is_loopback(const struct lg_address *address)
{
    return is_ipv4(address) ? (u8)address->words[3] == 127
                            : same_address(address, &(struct lg_address){{0, 0, 0, 1 << 24}});
}

/* What a struct sockaddr in kernel memory says. Returns false if it is not IP. */
INLINE bool endpoint_as_named(struct lg_endpoint *endpoint, u64 name)
{
    struct {
        u16 family, port;
        u32 ipv4;
        struct lg_address ipv6;
    } given;

    bpf_probe_read_kernel(&given, sizeof(given), (void *)name);
    if (!endpoint || (given.family != AF_INET && given.family != AF_INET6))
        return false;
    if (given.family == AF_INET)
        given.ipv6 = ipv4_address(given.ipv4);
    endpoint->address = given.ipv6;
    endpoint->port = __builtin_bswap16(given.port);
    return true;
}

/* Where it leads: the kernel takes 0.0.0.0 and :: for the loopback address. */
GLOBAL int endpoint_from_name(struct lg_endpoint *endpoint, u64 name)
{
    if (!endpoint_as_named(endpoint, name))
        return false;

    struct lg_address *address = &endpoint->address;

    if (is_ipv4(address) && !address->words[3])
        address->words[3] = __builtin_bswap32(0x7f000001);
    else if (same_address(address, &(struct lg_address){0}))
        address->words[3] = __builtin_bswap32(1);
    return true;
}

#define SOCK_FLAG(sock, flag)                                                                      \
    ({                                                                                             \
        struct sock_common *common_ = (void *)(sock);                                              \
        BPF_CORE_READ_BITFIELD_PROBED(common_, flag) != 0;                                         \
    })

INLINE u16 sock_family(u64 sock)
{
    return READ_AT(sock_common, sock, skc_family);
}

INLINE u64 sock_net(u64 sock)
{
    return FOLLOW(sock_common, sock, skc_net.net);
}

INLINE bool kernel_has_ipv6(void)
{
    return bpf_core_field_exists(((struct sock_common *)0)->skc_v6_daddr);
}

/* Where a connected socket leads. Returns false if it is not connected. */
GLOBAL int endpoint_from_sock(struct lg_endpoint *endpoint, u64 sock)
{
    if (!endpoint || READ_AT(sock_common, sock, skc_state) == TCP_CLOSE)
        return false;
    endpoint->address = ipv4_address(READ_AT(sock_common, sock, skc_daddr));
    if (kernel_has_ipv6() && sock_family(sock) == AF_INET6)
        bpf_probe_read_kernel(&endpoint->address, sizeof(endpoint->address),
                              (void *)(sock + OFFSET_OF(sock_common, skc_v6_daddr)));
    endpoint->port = __builtin_bswap16(READ_AT(sock_common, sock, skc_dport));
    return true;
}

struct address_search {
    struct lg_address wanted;
    u64 devices; /* the head of the list */
    u64 device;  /* a link in it */
    u64 item;    /* the device's next struct in_ifaddr, or the next link of its IPv6 addresses */
    u64 items_end;
    u64 found;
};

INLINE void address_search_next_device(struct address_search *search)
{
    u64 device = search->device - OFFSET_OF(net_device, dev_list);

    if (is_ipv4(&search->wanted)) {
        search->item = FOLLOW(net_device, device, ip_ptr, ifa_list);
        return;
    }
    search->items_end = FOLLOW(net_device, device, ip6_ptr) + OFFSET_OF(inet6_dev, addr_list);
    search->item = kernel_word(search->items_end);
}

static long address_search_step(u32 index __attribute__((unused)), struct address_search *search)
{
    u64 item = search->item;
    struct lg_address address;

    if (!item || item == search->items_end) {
        search->device = kernel_word(search->device);
        if (!search->device || search->device == search->devices)
            return LOOP_STOP;
        address_search_next_device(search);
        return LOOP_GO_ON;
    }
    if (is_ipv4(&search->wanted)) {
        address = ipv4_address(READ_AT(in_ifaddr, item, ifa_local));
        search->item = FOLLOW(in_ifaddr, item, ifa_next);
    } else {
        bpf_probe_read_kernel(
            &address, sizeof(address),
            (void *)(item - OFFSET_OF(inet6_ifaddr, if_list) + OFFSET_OF(inet6_ifaddr, addr)));
        search->item = kernel_word(item);
    }
    search->found = same_address(&address, &search->wanted);
    return search->found != 0;
}

/* Whether an interface of the namespace has this address. */
GLOBAL int net_has_address(u64 net, const struct lg_address *address)
{
    if (!address)
        return false;

    u64 head = net + OFFSET_OF(net, dev_base_head);
    struct address_search search = {*address, head, head, .item = unknown_zero()};

    slow_loop(NET_STEPS_MAX, address_search_step, &search);
    return search.found != 0;
}

struct net_search {
    const struct lg_address *wanted;
    u64 head;
    u64 net;
};

static long net_search_step(u32 index __attribute__((unused)), struct net_search *search)
{
    u64 link = FOLLOW(net, search->net, list.prev);

    search->net = link && link != search->head ? link - OFFSET_OF(net, list) : 0;
    return !search->net || net_has_address(search->net, search->wanted);
}

/* The next older namespace that has the address, or 0. With `newer` 0, it starts at the newest. */
GLOBAL u64 net_with_address(const struct lg_address *address, u64 newer)
{
    if (!address)
        return 0;

    /* The first namespace follows the head of the list. */
    u64 head = FOLLOW(task_struct, first_task(), nsproxy, net_ns, list.prev);
    struct net_search search = {address, head, newer ? newer : head - OFFSET_OF(net, list)};

    slow_loop(NET_STEPS_MAX, net_search_step, &search);
    return search.net;
}
