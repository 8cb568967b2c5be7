/* The one BPF object. Each folder includes only later ones: hooks, subjects, core, lib, arch. */
#include "core/job.h"

#include "hooks/bind.h"
#include "hooks/connect.h"
#include "hooks/detour.h"
#include "hooks/exec.h"
#include "hooks/file.h"
#include "hooks/file_ioctl.h"
#include "hooks/send.h"
#include "hooks/signal.h"
#include "hooks/task.h"

/* The kernel offers LSM hooks and its memory only to GPL-compatible programs. */
char LICENSE[] SEC("license") = "GPL";
