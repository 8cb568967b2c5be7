#include "subjects/work/watch.h"

#include <json-c/linkhash.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include "base/file.h"

/* With IN_MODIFY between them, the kernel does not merge the closes of two writers. */
#define EVENTS                                                                                     \
    (IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE | IN_MOVE | IN_ONLYDIR |       \
     IN_DONT_FOLLOW | IN_EXCL_UNLINK)
#define BUFFER_BYTES 16384

static void *key_of(int number)
{
    return (void *)(intptr_t)number;
}

static void free_path(struct lh_entry *entry)
{
    free(lh_entry_v(entry));
}

struct watch watch_open(void)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), failure = fd < 0 ? errno : 0;

    return (struct watch){fd, must_exist(lh_kptr_table_new(BUFSIZ, free_path)), failure};
}

void watch_close(struct watch *watch)
{
    cleanup_close(&watch->fd);
    lh_table_free(watch->directories);
}

void watch_add(struct watch *watch, const char *directory)
{
    int number = watch->fd < 0 ? -1 : inotify_add_watch(watch->fd, directory, EVENTS);

    if (number < 0 && (errno == ENOSPC || errno == ENOMEM))
        watch->failure = watch->failure ?: errno;
    if (number < 0)
        return;
    /* A directory that has been moved keeps its number. */
    lh_table_delete(watch->directories, key_of(number));
    if (lh_table_insert(watch->directories, key_of(number), xstrdup(directory)) < 0)
        must_exist(NULL);
}

void watch_drop(struct watch *watch, const char *directory)
{
    struct lh_entry *entry;

    lh_foreach(watch->directories, entry) if (path_within(lh_entry_v(entry), directory))
        inotify_rm_watch(watch->fd, (int)(intptr_t)lh_entry_k(entry));
}

static void pass_on(struct watch *watch, const struct inotify_event *event, watch_handler *handle,
                    void *context)
{
    void *directory;

    if (event->mask & IN_IGNORED)
        lh_table_delete(watch->directories, key_of(event->wd));
    if (!event->len || !lh_table_lookup_ex(watch->directories, key_of(event->wd), &directory))
        return;

    AUTO_FREE char *path = path_join(directory, event->name);

    handle(context, path, event->mask);
}

/* It stops at what had come by its start, or a flood would never let it end. */
bool watch_read(struct watch *watch, watch_handler *handle, void *context)
{
    _Alignas(struct inotify_event) char buffer[BUFFER_BYTES];
    bool is_whole = true;
    int waiting = 0;

    ioctl(watch->fd, FIONREAD, &waiting);
    for (ssize_t count; waiting > 0 && (count = read(watch->fd, buffer, sizeof(buffer))) > 0;
         waiting -= count)
        for (const char *at = buffer; at < buffer + count;) {
            const struct inotify_event *event = (const void *)at;

            is_whole &= !(event->mask & IN_Q_OVERFLOW);
            pass_on(watch, event, handle, context);
            at += sizeof(*event) + event->len;
        }
    return is_whole;
}
