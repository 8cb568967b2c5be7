/* The way around a job's relay, and the relay's own requests. */
#pragma once

#include "subjects/containers/relay_requests.h"
