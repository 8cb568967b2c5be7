/* The kernel's sockets. It is part of kernel_types.h, whose attribute covers these types. */
#pragma once

enum {
    AF_UNIX = 1,
    AF_INET = 2,
    AF_INET6 = 10,
    SOCK_STREAM = 1,
    SOCK_DGRAM = 2,
    IPPROTO_TCP = 6,
    IPPROTO_UDP = 17,
    IPPROTO_MPTCP = 262,
    MSG_FASTOPEN = 0x20000000,
    TCP_SYN_SENT = 2,
    TCP_CLOSE = 7,
    TCP_LISTEN = 10,
};

struct nsproxy {
    struct net *net_ns;
};

struct inet_listen_hashbucket {
    struct hlist_nulls_head {
        struct hlist_nulls_node *first;
    } nulls_head;
};

struct inet_hashinfo {
    unsigned int lhash2_mask;
    struct inet_listen_hashbucket *lhash2;
};

struct udp_hslot {
    struct hlist_head head;
};

struct udp_table {
    struct udp_hslot *hash;
    unsigned int mask;
};

struct proto {
    union {
        struct udp_table *udp_table;
    } h;
};

struct net {
    struct list_head list;
    struct list_head dev_base_head;
    __u32 hash_mix;
    struct ns_common {
        unsigned int inum;
    } ns;
    struct netns_ipv4 {
        struct inet_timewait_death_row {
            struct inet_hashinfo *hashinfo;
        } tcp_death_row;
        struct udp_table *udp_table; /* since Linux 6.2 */
    } ipv4;
    struct netns_unix {
        struct unix_table {
            struct hlist_head *buckets;
        } table;
    } unx;
};

struct net_device {
    struct list_head dev_list;
    struct in_device *ip_ptr;
    struct inet6_dev *ip6_ptr;
};

struct in_device {
    struct in_ifaddr *ifa_list;
};

struct in_ifaddr {
    struct in_ifaddr *ifa_next;
    __be32 ifa_local;
};

struct in6_addr {
    union {
        __be32 u6_addr32[4];
    } in6_u;
};

struct inet6_dev {
    struct list_head addr_list;
};

struct inet6_ifaddr {
    struct in6_addr addr;
    struct list_head if_list;
};

struct sock_common {
    __be32 skc_daddr;
    __be32 skc_rcv_saddr;
    __be16 skc_dport;
    __u16 skc_num;
    unsigned short skc_family;
    unsigned char skc_state;
    unsigned char skc_reuse : 4;
    unsigned char skc_reuseport : 1;
    unsigned char skc_ipv6only : 1;
    int skc_bound_dev_if;
    struct proto *skc_prot;
    struct {
        struct net *net;
    } skc_net;
    struct in6_addr skc_v6_daddr;
    struct in6_addr skc_v6_rcv_saddr;
    struct hlist_node skc_node;
};

struct sock_cgroup_data {
    struct cgroup *cgroup;
};

struct sock {
    struct sock_common __sk_common;
    int sk_forward_alloc;
    __u16 sk_type;
    __u16 sk_protocol;
    struct {
        unsigned int val;
    } sk_uid;
    struct pid *sk_peer_pid;
    struct socket *sk_socket;
    struct sock_cgroup_data sk_cgrp_data;
};

struct ipv6_pinfo {
    void *ipv6_mc_list;
};

struct inet_sock {
    struct ipv6_pinfo *pinet6;
    void *mc_list;
};

struct inet_connection_sock {
    void *icsk_ulp_data;
};

struct tcp_sock {
    bool is_mptcp;
};

struct mptcp_subflow_context {
    struct sock *conn;
};

struct socket {
    short type;
    struct file *file;
    struct sock *sk;
};

struct sockaddr_un {
    char sun_path[108];
};

struct unix_address {
    int len;
    struct sockaddr_un name[1];
};

struct unix_sock {
    struct unix_address *addr;
    struct path path;
    struct sock *peer;
};

enum iter_type {
    ITER_UBUF,
    ITER_IOVEC,
};

struct iov_iter {
    __u8 iter_type;
    unsigned long iov_offset;
    unsigned long count;
    void *ubuf; /* in a union with the pointer to the iovec array */
    unsigned long nr_segs;
};

struct msghdr {
    void *msg_name;
    unsigned int msg_flags;
    struct iov_iter msg_iter;
};

/* Since Linux 6.7 it has the length. */
struct bpf_sock_addr_kern {
    void *uaddr;
    __u32 uaddrlen;
};
