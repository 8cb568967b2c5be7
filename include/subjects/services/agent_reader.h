/*
 * Reads what a client sends to an agent that holds keys, a byte at a time, and names each request
 * that may change it. No key or passphrase is kept.
 */
#pragma once

#include "event.h"
#include "hash.h"
#include "portable.h"

enum agent_protocol {
    AGENT_NONE,
    AGENT_MAYBE_SSH, /* any socket may lead to an ssh-agent, so its first message must tell */
    AGENT_SSH,       /* a length, a type, and strings that each start with their length */
    AGENT_ASSUAN,    /* gpg-agent's lines */
    AGENT_CONTROL,   /* gnome-keyring's: a NUL, a length and an operation */
};

enum {
    SSH_MESSAGE_MAX = 256 * 1024,
    SSH_ADD_IDENTITY = 17,
    SSH_REMOVE_ALL_IDENTITIES = 19,
    SSH_EXTENSION = 27,
    CONTROL_CHANGE = 2,
    CONTROL_QUIT = 3,
    ASSUAN_WORDS = 2, /* as in "SCD PASSWD" */
    AGENT_NAME_BYTES = 24,
};

struct agent_reader {
    __u64 hash;   /* of `request` */
    __u32 recent; /* the last four bytes; the newest is lowest */
    __u32 offset; /* in the message */
    __u32 skip;   /* bytes until the next message */
    __u32 length;
    __u8 protocol;
    __u8 type;
    __u8 words;
    char request[LG_BUS_TEXT_BYTES];
};

/* From SSH_ADD_IDENTITY on, and then from CONTROL_CHANGE on. */
#define CONTROL_NAMES (SSH_EXTENSION - SSH_ADD_IDENTITY)
static const char agent_names[CONTROL_NAMES + 2][AGENT_NAME_BYTES] = {
    "ADD_IDENTITY",
    "REMOVE_IDENTITY",
    "REMOVE_ALL_IDENTITIES",
    "ADD_SMARTCARD_KEY",
    "REMOVE_SMARTCARD_KEY",
    "LOCK",
    "UNLOCK",
    "ADD_IDENTITY",
    "ADD_IDENTITY",
    "ADD_SMARTCARD_KEY",
    "CHANGE_PASSWORD",
    "QUIT",
};

LG_FUNCTION int agent_name_request(struct agent_reader *reader, __u64 number)
{
    LG_HIDE(number);
    if (!reader || number >= sizeof(agent_names) / sizeof(agent_names[0]))
        return false;
    __builtin_memcpy(reader->request, agent_names[number], AGENT_NAME_BYTES);
    reader->hash = LG_TEXT_SEED;
    for (int i = 0; i < AGENT_NAME_BYTES && reader->request[i]; i++)
        reader->hash = lg_text_step(reader->hash, reader->request[i]);
    return true;
}

LG_INLINE bool agent_give_up(struct agent_reader *reader)
{
    reader->protocol = AGENT_NONE;
    return false;
}

LG_INLINE void ssh_skip_message(struct agent_reader *reader)
{
    reader->skip = sizeof(reader->length) + reader->length - reader->offset;
    reader->offset = 0;
}

/* A request counts only in its proper shape, since other protocols start with a length too. */
LG_INLINE bool ssh_read(struct agent_reader *reader, __u32 at, __u8 byte)
{
    if (at < 4) {
        reader->length = reader->recent;
        if ((at == 0 && byte) || (at == 3 && reader->length - 1 >= SSH_MESSAGE_MAX))
            return agent_give_up(reader);
        return false;
    }
    if (at == 4) {
        if (reader->protocol == AGENT_MAYBE_SSH && (!byte || byte > SSH_EXTENSION))
            return agent_give_up(reader);
        reader->protocol = AGENT_SSH;
        reader->type = byte;
        if (byte >= SSH_ADD_IDENTITY && byte < SSH_EXTENSION && reader->length >= 5)
            return false;
    } else if (at < 8) {
        return false;
    }
    ssh_skip_message(reader);

    bool is_whole = reader->type == SSH_REMOVE_ALL_IDENTITIES
                        ? reader->length == 1
                        : at == 8 && reader->recent <= reader->length - 5;

    return is_whole && agent_name_request(reader, reader->type - SSH_ADD_IDENTITY);
}

/* Yields the line up to the end of each of its first words, in upper case. */
LG_INLINE bool assuan_read(struct agent_reader *reader, __u64 at, __u8 byte)
{
    bool ends_word = byte <= ' ';

    if (byte == '\n')
        reader->offset = 0;
    if (at == 0) {
        reader->hash = LG_TEXT_SEED;
        reader->words = 0;
    }
    LG_HIDE(at);
    if (at >= sizeof(reader->request) - 1 || reader->words >= ASSUAN_WORDS)
        return false;
    if (ends_word) {
        reader->request[at] = '\0';
        reader->type = ++reader->words;
        return at > 0;
    }
    /* The space between two words joins the text only now. */
    if (at > 0 && reader->words && reader->type) {
        reader->request[at - 1] = ' ';
        reader->hash = lg_text_step(reader->hash, ' ');
    }
    reader->type = 0;
    reader->request[at] = (char)(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
    reader->hash = lg_text_step(reader->hash, reader->request[at]);
    return false;
}

/* A connection carries one operation. */
LG_INLINE bool control_read(struct agent_reader *reader, __u32 at)
{
    if (at < 8)
        return false;
    agent_give_up(reader);
    return (reader->recent == CONTROL_CHANGE || reader->recent == CONTROL_QUIT) &&
           agent_name_request(reader, CONTROL_NAMES + reader->recent - CONTROL_CHANGE);
}

/* The caller passes over `skip` bytes first. Returns true if `request` and `hash` name one. */
LG_FUNCTION int agent_read(struct agent_reader *reader, __u32 byte)
{
    if (!reader || reader->protocol == AGENT_NONE)
        return false;

    __u32 at = reader->offset++;

    reader->recent = reader->recent << 8 | (__u8)byte;
    if (reader->protocol == AGENT_ASSUAN)
        return assuan_read(reader, at, byte);
    return reader->protocol == AGENT_CONTROL ? control_read(reader, at)
                                             : ssh_read(reader, at, byte);
}
