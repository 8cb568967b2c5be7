/* Passes a request's body one way and its response the other, both at once, in bounded memory. */
#pragma once

#include "subjects/containers/call.h"

/*
 * Takes over after the request's head has been read and passed on. If the engine hijacks the
 * connection, bytes flow both ways to its end. Returns whether another request can follow.
 */
bool stream_exchange(struct http_reader *client, struct call *call, bool may_hijack);
