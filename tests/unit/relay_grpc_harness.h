/* Plays bytes through the sieve for BuildKit, while a container outside the job uses app:latest. */
#pragma once

#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "subjects/containers/buildkit.h"
#include "subjects/containers/settings.h"

#define GRPC_PREFACE "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

struct tunnel {
    struct spec spec;
    struct owner owner;
    struct call call;
    struct text got[2]; /* by the engine, and by the client */
};

static void tunnel_open(struct tunnel *tunnel)
{
    static const char containers[] = "[{\"Image\":\"app\",\"ImageID\":\"1f\"}]";
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ||
        http_send(ends[0], "HTTP/1.1 200 OK", "", containers, strlen(containers)))
        abort();

    static char *relay[] = {"/liveguard-test", NULL};
    AUTO_HTTP struct http_reader engine = {.socket = ends[1]};

    *tunnel = (struct tunnel){.owner.spec = &tunnel->spec,
                              .call = {&tunnel->owner, -1, .engine = &engine}};
    *VALUES(&tunnel->spec, relay) = (struct strlist){relay, 1};
    buildkit_connect(&tunnel->call);
    tunnel->call.engine = NULL;
    close(ends[0]);
    close(ends[1]);
}

static void tunnel_free(struct tunnel *tunnel)
{
    call_free(&tunnel->call);
    text_free(&tunnel->got[0]);
    text_free(&tunnel->got[1]);
}

/* In pieces of `step` bytes. Returns whether the connection goes on. */
static bool tunnel_send(struct tunnel *tunnel, enum sieve_part part, const void *bytes,
                        size_t count, size_t step)
{
    for (size_t at = 0; at < count; at += step) {
        AUTO_TEXT struct text piece = {0};

        text_add_bytes(&piece, (const char *)bytes + at, MIN(step, count - at));
        if (!tunnel->call.sieve->pass(&tunnel->call, part, &piece))
            return false;
        text_add_bytes(&tunnel->got[part == SIEVE_RAW_DOWN], piece.data, piece.length);
    }
    return true;
}
