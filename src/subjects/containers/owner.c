#include "subjects/containers/owner.h"

#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/api.h"
#include "subjects/containers/settings.h"
#include "sys/temp.h"

#define ANONYMOUS_NAME_LENGTH 64
#define NOBODY 65534

const char *owner_label(const struct spec *spec)
{
    return basename(TEXT_OF(spec, relay));
}

void owner_add_label(const struct owner *owner, json_object *body)
{
    json_object *labels = api_member(body, "Labels");

    /* It comes after any other spelling of the key, and so counts. */
    if (!json_object_is_type(labels, json_type_object)) {
        json_object_object_del(body, "Labels");
        labels = json_set(body, "Labels", json_object_new_object());
    }
    json_set_text(labels, owner_label(owner->spec), "job");
}

static bool is_recorded(const struct owner *owner, const char *volume)
{
    struct stat status;

    if (strlen(volume) != ANONYMOUS_NAME_LENGTH || fstat(owner->record, &status) < 0)
        return false;

    AUTO_FREE char *record = xcalloc(status.st_size + 1, 1);

    return pread(owner->record, record, status.st_size, 0) > 0 && strstr(record, volume);
}

bool owner_made(const struct owner *owner, json_object *object)
{
    return json_get(api_labels(object), owner_label(owner->spec)) ||
           (json_get(object, "Mountpoint") && is_recorded(owner, api_name(object)));
}

bool owner_made_nothing(const struct owner *owner)
{
    struct stat status;

    return fstat(owner->record, &status) == 0 && status.st_size == 0;
}

int owner_note(const struct owner *owner, const char *volume)
{
    AUTO_FREE char *line = xasprintf("%s\n", volume);

    return *volume || owner_made_nothing(owner) ? file_write_all(owner->record, line, strlen(line))
                                                : 0;
}

void owner_list_engines(const struct spec *spec, struct strlist *sockets)
{
    AUTO_FREE char *socket = xstrdup(TEXT_OF(spec, engine));

    while (socket && sockets->count < LG_NESTING_MAX) {
        AUTO_FREE char *directory = path_parent(socket);
        AUTO_FREE char *link = path_join(directory, OWNER_ENGINE);

        strlist_push(sockets, socket);
        socket = starts_with(basename(directory), OWNER_PREFIX) ? realpath(link, NULL) : NULL;
    }
}

void owner_remove_relay(const struct spec *spec)
{
    AUTO_FREE char *record = path_join(TEXT_OF(spec, relay), OWNER_RECORD);
    struct error error;

    unlink(record);
    if (temp_remove(TEXT_OF(spec, relay), &(uint64_t){0}, &error) < 0)
        notice("%s", error.text);
}

/* The sources of bind mounts have to be resolved, also below /root. */
int owner_drop_root(struct error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {
        {.effective = 1 << CAP_DAC_READ_SEARCH, .permitted = 1 << CAP_DAC_READ_SEARCH}};

    if (geteuid() == 0 &&
        (prctl(PR_SET_KEEPCAPS, 1) < 0 || setgroups(0, NULL) < 0 || setgid(NOBODY) < 0 ||
         setuid(NOBODY) < 0 || syscall(SYS_capset, &header, kept) < 0))
        return error_errno(error, "cannot give up root");
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return 0;
}
