/* Plays both sides' bytes through a database session. No guard answers, so no breach passes. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "subjects/databases/serve.h"
#include "subjects/databases/settings.h"

struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal) ((struct bytes){literal, sizeof(literal) - 1})

struct played {
    struct text to_server;
    struct text to_client;
};

#define AUTO_PLAYED CLEANUP(played_free)

static inline void played_free(struct played *played)
{
    text_free(&played->to_server);
    text_free(&played->to_client);
}

static inline bool text_holds(const struct text *text, const char *part)
{
    return text->length && memmem(text->data, text->length, part, strlen(part));
}

struct stage {
    int client[2];
    int server[2];
};

static inline void *run_session(void *context)
{
    static char *allowed[] = {"*test*", "redis:15", NULL};
    struct spec_rule rules[LG_BUILTIN_RULES] = {[LG_RULE_DATABASE].state = RULE_ON};
    struct spec spec = {.rules = rules, .rule_count = ARRAY_SIZE(rules)};
    struct stage *stage = context;

    *VALUES(&spec, databases_allow) = (struct strlist){allowed, ARRAY_SIZE(allowed) - 1};

    struct visit visit = {&(struct relay){&spec, .ending = -1},
                          {.client = stage->client[1], .endpoint.concerns = LG_CONCERN_DATABASE},
                          .server = stage->server[1]};

    databases_serve(&visit);
    text_free(&visit.unread);
    close(stage->client[1]);
    close(stage->server[1]);
    return NULL;
}

static inline void drain(int socket, struct text *text)
{
    char piece[4096];

    for (ssize_t count; (count = recv(socket, piece, sizeof(piece), MSG_DONTWAIT)) > 0;)
        text_add_bytes(text, piece, count);
}

/*
 * The sides take turns, the server first, and then both end. A turn of the server's, but for its
 * first, waits until it has been sent something; one of the client's goes at once.
 */
static inline struct played play(const struct bytes *turns, size_t count, int patience_ms)
{
    struct played played = {0};
    struct stage stage;
    pthread_t thread;

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, stage.client) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM, 0, stage.server) < 0 ||
        pthread_create(&thread, NULL, run_session, &stage) != 0)
        abort();
    for (size_t i = 0; i < count; i++) {
        bool is_servers = i % 2 == 0;

        if (i && is_servers && turns[i].size)
            poll(&(struct pollfd){stage.server[0], POLLIN, 0}, 1, patience_ms);
        if (i == 1 && turns[0].size)
            poll(&(struct pollfd){stage.client[0], POLLIN, 0}, 1, patience_ms);
        drain(stage.server[0], &played.to_server);
        drain(stage.client[0], &played.to_client);
        if (turns[i].size)
            send(is_servers ? stage.server[0] : stage.client[0], turns[i].data, turns[i].size,
                 MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    shutdown(stage.client[0], SHUT_WR);
    for (struct pollfd ends[] = {{stage.client[0], POLLIN, 0},
                                 {stage.server[0], POLLIN | POLLRDHUP, 0}};
         !(ends[0].revents & POLLHUP);) {
        /* The server ends when it is told to, or if the session waits for an answer. */
        if (poll(ends, 2, patience_ms) == 0 || ends[1].revents & POLLRDHUP) {
            shutdown(stage.server[0], SHUT_WR);
            ends[1].events = POLLIN;
        }
        drain(stage.server[0], &played.to_server);
        drain(stage.client[0], &played.to_client);
    }
    pthread_join(thread, NULL);
    drain(stage.server[0], &played.to_server);
    drain(stage.client[0], &played.to_client);
    close(stage.client[0]);
    close(stage.server[0]);
    return played;
}

#define PG_STARTUP(eight_letters) "\0\0\0\x24\0\3\0\0user\0app\0database\0" eight_letters "\0\0"
#define PG_READY "R\0\0\0\x08\0\0\0\0Z\0\0\0\5I"
#define MY_GREETING                                                                                \
    "\x2f\0\0\0\x0a"                                                                               \
    "9\0"                                                                                          \
    "\7\0\0\0"                                                                                     \
    "12345678\0"                                                                                   \
    "\xff\xff\x21\2\0\xff\xff\x15\0\0\0\0\0\0\xff\xff\xff\xff"                                     \
    "123456789012\0"
#define MY_LOGIN                                                                                   \
    "\x25\0\0\1"                                                                                   \
    "\x20\2\0\1"                                                                                   \
    "\0\0\0\1\x21\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"                                   \
    "app\0\0"
#define MY_OK(sequence) "\7\0\0" sequence "\0\0\0\2\0\0\0"
/* To SELECT DATABASE(). */
#define MY_IN(eight_letters)                                                                       \
    "\1\0\0\1\1"                                                                                   \
    "\1\0\0\2\3"                                                                                   \
    "\5\0\0\3\xfe\0\0\2\0"                                                                         \
    "\x09\0\0\4\x08" eight_letters "\5\0\0\5\xfe\0\0\2\0"
