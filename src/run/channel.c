#include "run/channel.h"

#include <string.h>
#include <sys/un.h>

#include "base/alloc.h"

#define MESSAGE_LIMIT (256 << 20)
#define NAME_OFFSET (offsetof(struct sockaddr_un, sun_path) + 1)

struct header {
    uint32_t type;
    uint32_t length;
};

static bool send_all(int channel, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(channel, (const char *)bytes + done, count - done, MSG_NOSIGNAL));

        if (sent < 0)
            return false;
        done += sent;
    }
    return true;
}

void channel_send(int channel, enum message type, const void *bytes, size_t count)
{
    struct header header = {type, count};

    if (!send_all(channel, &header, sizeof(header)) || !send_all(channel, bytes, count))
        shutdown(channel, SHUT_WR);
}

void channel_send_text(int channel, enum message type, const char *text)
{
    channel_send(channel, type, text, strlen(text));
}

static bool receive_all(int channel, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(channel, (char *)bytes + done, count - done));

        if (got <= 0)
            return false;
        done += got;
    }
    return true;
}

int channel_receive(int channel, struct text *body)
{
    return channel_receive_at_most(channel, MESSAGE_LIMIT, body);
}

int channel_receive_at_most(int channel, size_t limit, struct text *body)
{
    struct header header;

    text_free(body);
    if (!receive_all(channel, &header, sizeof(header)) || header.type > MESSAGE_DONE)
        return -EPIPE;
    if (header.length > limit)
        return -EMSGSIZE;
    *body = (struct text){xcalloc(header.length + 1, 1), header.length, header.length + 1};
    return receive_all(channel, body->data, body->length) ? (int)header.type : -EPIPE;
}

int channel_listen(char **name)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof(address);

    if (listener < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof(address.sun_family)) < 0 ||
        listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) < 0)
        return -errno;
    *name = xstrndup(address.sun_path + 1, length - NAME_OFFSET);
    return take_fd(&listener);
}

struct ucred channel_peer(int channel)
{
    struct ucred peer = {0, (uid_t)-1, (gid_t)-1};

    getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
    return peer;
}

int channel_accept_root(int listener)
{
    for (;;) {
        AUTO_CLOSE int channel = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

        if (channel < 0)
            return -errno;
        if (channel_peer(channel).uid == 0)
            return take_fd(&channel);
    }
}

int channel_connect(const char *name)
{
    AUTO_CLOSE int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof(address.sun_path) - 1);

    memcpy(address.sun_path + 1, name, length);
    if (channel < 0 || connect(channel, (struct sockaddr *)&address, NAME_OFFSET + length) < 0)
        return -errno;
    return take_fd(&channel);
}
