/* The place of each connection in what it sends to an agent, kept from one send to the next. */
#pragma once

#include "core/maps.h"
#include "lib/send.h"
#include "subjects/services/agent_reader.h"

struct agent_place {
    struct agent_reader reader;
    u64 fingerprint; /* with `copy`: who wrote this, so that a later copy does not read it again */
    u32 copy;
    u32 is_cut_off;
};

/* By socket. One without an entry stands before a message. */
MAP(agent_places, BPF_MAP_TYPE_LRU_HASH, u64, struct agent_place, 1024, 0);

/* GnuPG and gnome-keyring give their sockets fixed names, also where ssh forwards them. */
INLINE enum agent_protocol agent_protocol_of(u64 sock)
{
    u64 name = dentry_name(FOLLOW(unix_sock, FOLLOW(unix_sock, sock, peer), path.dentry));
    u64 start = kernel_word(name);

    if (start == WORD('c', 'o', 'n', 't', 'r', 'o', 'l', 0))
        return AGENT_CONTROL;
    if (start == WORD('S', '.', 'k', 'e', 'y', 'b', 'o', 'x'))
        return AGENT_ASSUAN;
    if (start == WORD('S', '.', 'g', 'p', 'g', '-', 'a', 'g') &&
        kernel_word(name + sizeof(start)) != WORD('e', 'n', 't', '.', 's', 's', 'h', 0))
        return AGENT_ASSUAN;
    return AGENT_MAYBE_SSH;
}

/* A new socket may have the address of one that was closed. */
INLINE void agent_forget(u64 sock)
{
    bpf_map_delete_elem(&agent_places, &sock);
}
