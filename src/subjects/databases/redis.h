/* The protocol of Redis and Valkey: RESP 2 and 3, and requests in plain words. */
#pragma once

#include "subjects/databases/session.h"

extern const struct protocol redis_protocol;
