/* The one BPF object. Each hook family is a file; the rest is what they share. */
#include "lib/base.h"

#include "hooks/exec.h"
#include "hooks/file.h"
#include "hooks/signal.h"
#include "hooks/socket.h"
#include "hooks/task.h"

/* The kernel offers LSM hooks and its memory only to GPL-compatible programs. */
char LICENSE[] SEC("license") = "GPL";
