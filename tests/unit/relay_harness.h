/* Plays a client's bytes through the relay to a mock engine. No guard answers, so none pass by it.
 */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/file.h"
#include "formats/http.h"
#include "subjects/containers/session.h"
#include "subjects/containers/settings.h"

struct play {
    struct text request; /* all that the client sends */
    struct text script;  /* if not empty, all that the engine sends, whatever it is asked */

    struct text response;  /* all that the client got */
    struct strlist passed; /* "METHOD TARGET BODY" for each request that reached the engine */
    int client;
    int engine;
};

static void play_free(struct play *play)
{
    text_free(&play->request);
    text_free(&play->script);
    text_free(&play->response);
    strlist_free(&play->passed);
}

/* Every object exists and is another's, but for those named "own" and "missing". */
static const char *mock_answer(const char *target)
{
    if (strstr(target, "/missing"))
        return "{\"message\":\"No such container: missing\"}";
    if (strstr(target, "/own"))
        return "{\"Id\":\"0a\",\"Name\":\"own\",\"Labels\":{\"liveguard-test\":\"job\"},"
               "\"Mounts\":[{\"Type\":\"bind\",\"Source\":\"/etc\",\"RW\":false}]}";
    if (starts_with(target, "/images/app"))
        return "{\"Id\":\"sha256:1f\",\"Architecture\":\"amd64\",\"RepoDigests\":[\"app@sha256:"
               "d1\"]}";
    /* The registry has moved on under the long name. */
    if (starts_with(target, "/distribution/app"))
        return "{\"Descriptor\":{\"digest\":\"sha256:d1\"}}";
    if (starts_with(target, "/volumes?"))
        return "{\"Volumes\":[{\"Name\":\"live\"}]}";
    if (strstr(target, "filters="))
        return "[{\"Id\":\"1f\",\"Names\":[\"/live\"],\"Image\":\"app\",\"ImageID\":\"1f\","
               "\"Labels\":{\"org.testcontainers.ryuk\":\"true\"}}]";
    return "{\"Id\":\"1f\",\"Name\":\"live\"}";
}

static void *mock_engine(void *context)
{
    struct play *play = context;
    AUTO_HTTP struct http_reader reader = {.socket = play->engine};

    if (play->script.length &&
        !file_write_all(play->engine, play->script.data, play->script.length))
        shutdown(play->engine, SHUT_WR);
    for (http_begin(&reader, HTTP_REQUEST); http_read_body(&reader, SIZE_MAX) == 0;
         http_begin(&reader, HTTP_REQUEST)) {
        const char *target = text_string(&reader.message.target);
        const char *body = text_string(&reader.message.body);
        const char *answer = mock_answer(same_string(target, "/volumes/create") ? "/own" : target);

        strlist_push(&play->passed,
                     xasprintf("%s %s %s", http_method_str(reader.parser.method), target, body));
        if (!play->script.length &&
            http_send(play->engine,
                      strstr(target, "/missing") ? "HTTP/1.1 404 No" : "HTTP/1.1 200 OK", "",
                      answer, reader.parser.method == HTTP_HEAD ? 0 : strlen(answer)) < 0)
            break;
    }
    shutdown(play->engine, SHUT_RDWR);
    return NULL;
}

static void *mock_sender(void *context)
{
    struct play *play = context;

    if (file_write_all(play->client, play->request.data, play->request.length) == 0)
        shutdown(play->client, SHUT_WR);
    return NULL;
}

static void *mock_receiver(void *context)
{
    struct play *play = context;
    char bytes[4096];

    for (ssize_t count; (count = read(play->client, bytes, sizeof(bytes))) > 0;)
        text_add_bytes(&play->response, bytes, count);
    return NULL;
}

static void play_run(struct play *play)
{
    static void *(*const roles[])(void *) = {mock_engine, mock_sender, mock_receiver};
    struct spec spec = {.anchors = &(struct anchor){0}};
    AUTO_CLOSE int record = memfd_create("record", MFD_CLOEXEC);
    pthread_t threads[ARRAY_SIZE(roles)];
    int client[2], engine[2];

    *VALUES(&spec, engine) = (struct strlist){(char *[]){"/dev/null", NULL}, 1};
    *VALUES(&spec, relay) = (struct strlist){(char *[]){"/missing/liveguard-test", NULL}, 1};
    signal(SIGPIPE, SIG_IGN);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, client) || socketpair(AF_UNIX, SOCK_STREAM, 0, engine))
        abort();
    play->client = client[0];
    play->engine = engine[0];
    for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
        if (pthread_create(&threads[i], NULL, roles[i], play))
            abort();
    session_serve(&(struct owner){&spec, record, {0}}, client[1], engine[1]);
    close(client[1]);
    close(engine[1]);
    for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
        pthread_join(threads[i], NULL);
    close(client[0]);
    close(engine[0]);
}
