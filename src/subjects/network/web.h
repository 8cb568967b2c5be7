/* Serves a connection that is judged by the host that its client asks for. */
#pragma once

#include "subjects/network/detour.h"

void web_serve(struct visit *visit);
