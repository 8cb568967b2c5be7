/* What the methods of systemd and logind do. */
#pragma once

#include "kernel/vocabulary.h"

void members_add_vocabulary(struct marks *marks);
