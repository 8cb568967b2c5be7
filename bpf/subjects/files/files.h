/* Where a file lies, and the rules for changes to it. */
#pragma once

#include "subjects/files/ioctl.h"
#include "subjects/files/judge.h"
#include "subjects/files/nfs_open.h"
#include "subjects/files/write_outside.h"
