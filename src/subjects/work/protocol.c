#include "subjects/work/protocol.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/file.h"
#include "run/channel.h"

#define ATTEMPTS 5
#define PATIENCE_SECONDS 10

void protocol_add(struct text *reply, enum reply_kind kind, const char *text)
{
    text_add_bytes(reply, &(char){kind}, 1);
    text_add_bytes(reply, text, strlen(text) + 1);
}

int protocol_listen(const char *address)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un abstract = {.sun_family = AF_UNIX};
    int length = snprintf(abstract.sun_path + 1, sizeof(abstract.sun_path) - 1, "%s", address);

    if (listener < 0 ||
        bind(listener, (struct sockaddr *)&abstract,
             offsetof(struct sockaddr_un, sun_path) + 1 + length) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return -errno;
    return take_fd(&listener);
}

int protocol_accept(int listener, struct keeper_request *request)
{
    AUTO_CLOSE int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    struct timeval patience = {PATIENCE_SECONDS, 0};
    uid_t peer = channel_peer(connection).uid;

    /* A caller that is stopped must not stop the copies. */
    if ((peer != 0 && peer != geteuid()) ||
        setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) < 0 ||
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0 ||
        recv(connection, request, sizeof(*request), MSG_WAITALL) != sizeof(*request))
        return -EPROTO;
    request->name[LG_NAME_MAX] = '\0';
    return take_fd(&connection);
}

void protocol_reply(int connection, struct text *reply)
{
    protocol_add(reply, REPLY_END, "");
    if (file_write_all(connection, reply->data, reply->length) < 0)
        errno = 0;
}

static int ask_once(const char *address, const struct keeper_request *request,
                    struct strlist *lines)
{
    AUTO_CLOSE int connection = channel_connect(address);
    AUTO_TEXT struct text reply = {0};

    strlist_free(lines);
    if (connection < 0)
        return connection;
    if (send(connection, request, sizeof(*request), MSG_NOSIGNAL) < 0 ||
        file_read_fd(connection, SIZE_MAX, &reply) < 0)
        return -EPIPE;
    strlist_split(lines, reply.data, reply.length);
    if (!lines->count || *lines->items[lines->count - 1] != REPLY_END)
        return -EPIPE;
    /* Leave no zombie to a PID 1 that may never reap it. */
    if (strlist_has(lines, (char[]){REPLY_LEAVING, '\0'}) && channel_peer(connection).pid > 0)
        waitpid(channel_peer(connection).pid, NULL, 0);
    return 0;
}

int protocol_ask(const char *address, const struct keeper_request *request, struct strlist *lines,
                 struct error *error)
{
    int r = -EPIPE;

    for (int i = 0; r == -EPIPE && i < ATTEMPTS; i++)
        r = ask_once(address, request, lines);
    if (r < 0)
        return error_set(error, r, "the process that keeps its copies has been killed");
    strlist_for_each(line, lines)
        if (*line == REPLY_ERROR)
            return error_set(error, EIO, "%s", line + 1);
    return 0;
}
