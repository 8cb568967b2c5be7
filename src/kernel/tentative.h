/* Denials that the kernel may yet take back: see bpf/core/tentative.h. */
#pragma once

#include "event.h"
#include "kernel/enforcer.h"

/* Waits until that is settled, which takes at most LG_TENTATIVE_NS from the event's time. */
bool tentative_is_retracted(const struct enforcer *enforcer, const struct lg_event *event);
