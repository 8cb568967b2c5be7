#include "kernel/preemption.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/file.h"

enum {
    KLOG_READ_ALL = 3,
    KLOG_SIZE = 10,
};

/* The word after the last `marker`, or NULL. */
static char *word_after(const char *text, const char *marker)
{
    const char *word = NULL;

    while ((text = strstr(text, marker)))
        word = text += strlen(marker);
    return word ? xstrndup(word, strcspn(word, " )\n")) : NULL;
}

/* The file reads like "none (voluntary) full". A detached mount leaves no trace on the machine. */
static char *current_model(void)
{
    AUTO_CLOSE int context = (int)syscall(SYS_fsopen, "debugfs", FSOPEN_CLOEXEC);
    AUTO_TEXT struct text models = {0};

    if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
        return NULL;

    AUTO_CLOSE int root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
    AUTO_CLOSE int file = root < 0 ? -1 : openat(root, "sched/preempt", O_RDONLY | O_CLOEXEC);

    return file < 0 || file_read_fd(file, SIZE_MAX, &models) < 0 ? NULL
                                                                 : word_after(models.data, "(");
}

static char *logged_model(void)
{
    int size = klogctl(KLOG_SIZE, NULL, 0);
    AUTO_FREE char *log = size > 0 ? xcalloc(size + 1, 1) : NULL;

    return log && klogctl(KLOG_READ_ALL, log, size) > 0 ? word_after(log, "Dynamic Preempt: ")
                                                        : NULL;
}

bool kernel_preempts(void)
{
    struct utsname system;

    if (uname(&system) < 0)
        return true;
    if (!strstr(system.version, "PREEMPT_DYNAMIC"))
        return strstr(system.version, "PREEMPT");

    AUTO_FREE char *model = current_model();

    /* Lockdown closes that file. The log alone would not do, as it soon wraps on a busy machine. */
    if (!model)
        model = logged_model();
    return !model || (!same_string(model, "none") && !same_string(model, "voluntary"));
}
