/* Denials that the kernel may yet take back: see bpf/state/tentative.h. */
#pragma once

#include "event.h"
#include "kernel/engine.h"

/* Waits until that is settled, which takes at most LG_TENTATIVE_NS from the event's time. */
bool tentative_is_retracted(const struct engine *engine, const struct lg_event *event);
