#include "subjects/databases/wire.h"

#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/clock.h"

/* Once so much waits for one side, no more is read for it. */
#define PIECE_BYTES 32768
#define KEPT_BYTES_MAX (4UL * PIECE_BYTES)

static void shorten(struct text *text, size_t count)
{
    if (count == text->length && text->capacity > KEPT_BYTES_MAX)
        text_free(text);
    else if (count)
        text_consume(text, count);
}

static void receive(struct side *side)
{
    char piece[PIECE_BYTES];
    ssize_t count = recv(side->fd, piece, sizeof(piece), MSG_DONTWAIT);

    shorten(&side->in, side->taken);
    side->taken = 0;
    if (count > 0)
        text_add_bytes(&side->in, piece, count);
    else
        side->has_ended = count == 0 || (errno != EAGAIN && errno != EINTR);
}

/* Returns whether less waits than before. */
static bool flush(struct side *side)
{
    if (!side->out.length)
        return false;

    ssize_t count = send(side->fd, side->out.data, side->out.length, MSG_DONTWAIT | MSG_NOSIGNAL);

    side->is_deaf |= count < 0 && errno != EAGAIN && errno != EINTR;
    shorten(&side->out, side->is_deaf ? side->out.length : (size_t)MAX(count, 0));
    return side->is_deaf || count > 0;
}

static void move(struct side *from, struct side *to, size_t count, bool drops)
{
    if (!drops && !to->is_deaf)
        text_add_bytes(&to->out, side_bytes(from), count);
    from->taken += count;
}

static bool take_answers(struct wire *wire)
{
    bool has_taken = false;

    while (!wire->is_broken && side_count(&wire->server) && wire->client.out.length < PIECE_BYTES &&
           (wire->passing || (wire->read_server && wire->read_server(wire)))) {
        size_t count = MIN(wire->passing, side_count(&wire->server));

        move(&wire->server, &wire->client, count, wire->drops);
        wire->passing -= count;
        has_taken = true;
    }
    return has_taken;
}

/* Mostly the wish stands, and so costs no call, where poll() would make it anew each time. */
static bool wish(const struct wire *wire, struct side *side, bool reads)
{
    uint32_t before = side->wish;

    side->wish = (reads && !side->has_ended ? EPOLLIN : 0) | (side->out.length ? EPOLLOUT : 0);
    return side->wish == before ||
           epoll_ctl(wire->watcher,
                     !before       ? EPOLL_CTL_ADD
                     : !side->wish ? EPOLL_CTL_DEL
                                   : EPOLL_CTL_MOD,
                     side->fd, &(struct epoll_event){side->wish, {.fd = side->fd}}) == 0;
}

bool wire_pump(struct wire *wire, bool reads_client)
{
    struct side *client = &wire->client, *server = &wire->server;
    bool has_moved = take_answers(wire);

    has_moved |= flush(client);
    has_moved |= flush(server);
    if (wire->is_broken || has_moved)
        return !wire->is_broken;
    if ((server->has_ended && !client->out.length) || (reads_client && client->has_ended))
        return false;

    int timeout = wire->deadline ? (int)MAX(0, wire->deadline - clock_ms()) : -1;
    struct epoll_event events[2];

    if (!timeout || !wish(wire, client, reads_client && server->out.length < PIECE_BYTES) ||
        !wish(wire, server, client->out.length < PIECE_BYTES))
        return false;

    long count = TEMP_FAILURE_RETRY(epoll_wait(wire->watcher, events, ARRAY_SIZE(events), timeout));

    for (long i = 0; i < count; i++) {
        struct side *side = events[i].data.fd == client->fd ? client : server;

        if (side->wish & EPOLLIN && events[i].events & ~EPOLLOUT)
            receive(side);
    }
    return count > 0;
}

bool wire_need(struct wire *wire, size_t count)
{
    while (side_count(&wire->client) < count)
        if (!wire_pump(wire, true))
            return false;
    return !wire->is_broken;
}

bool wire_pass(struct wire *wire, size_t count, bool drops)
{
    for (size_t piece; count; count -= piece) {
        if (!wire_need(wire, 1))
            return false;
        piece = MIN(count, side_count(&wire->client));
        move(&wire->client, &wire->server, piece, drops);
    }
    return true;
}

void wire_pass_answer(struct wire *wire, size_t count, bool drops)
{
    wire->passing = count;
    wire->drops = drops;
}

void wire_pipe(struct wire *wire)
{
    wire_pass_answer(wire, SIZE_MAX, false);
    wire_pass(wire, SIZE_MAX, false);
}

void wire_finish(struct wire *wire)
{
    while (wire->server.out.length && wire_pump(wire, false))
        continue;
    shutdown(wire->server.fd, SHUT_WR);
    while (!wire->client.is_deaf && wire_pump(wire, false))
        continue;
}

void wire_break(struct wire *wire)
{
    flush(&wire->client);
    wire->is_broken = true;
}

struct wire wire_open(int client, int server)
{
    return (struct wire){{.fd = client}, {.fd = server}, .watcher = epoll_create1(EPOLL_CLOEXEC)};
}

void wire_free(struct wire *wire)
{
    cleanup_close(&wire->watcher);
    text_free(&wire->client.in);
    text_free(&wire->client.out);
    text_free(&wire->server.in);
    text_free(&wire->server.out);
}
