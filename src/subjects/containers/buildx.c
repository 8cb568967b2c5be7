#include "subjects/containers/buildx.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/variables.h"

#define FILE_BYTES_MAX (4 << 20)

struct copy {
    const struct spec *spec;
    const char *home;
    const char *from;
    const char *to;
};

/* An endpoint is a URL or the name of a context. */
static void lead_to_relay(const struct copy *copy, json_object *object, const char *key)
{
    const char *endpoint = json_get_text(object, key);
    AUTO_FREE char *host = containers_context_host(copy->home, endpoint);
    AUTO_FREE char *socket = containers_socket_of(host ?: endpoint);

    if (socket && same_string(socket, TEXT_OF(copy->spec, engine)))
        json_give_text(object, key, variables_relay_url(copy->spec));
}

/* A file that cannot be read is left out, since buildx could not read it either. */
static int copy_file(const struct copy *copy, const char *name)
{
    AUTO_FREE char *from = path_join(copy->from, name);
    AUTO_FREE char *to = path_join(copy->to, name);
    AUTO_TEXT struct text content = {0};

    if (file_read(from, FILE_BYTES_MAX, &content) < 0)
        return 0;

    AUTO_JSON json_object *object = json_tokener_parse(text_string(&content));
    AUTO_CLOSE int file = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return -errno;
    if (json_object_is_type(object, json_type_object)) {
        lead_to_relay(copy, object, "Key");
        json_for_each(node, json_get(object, "Nodes"))
            lead_to_relay(copy, node, "Endpoint");
        text_consume(&content, content.length);
        text_add(&content, json_line(object));
    }
    return file_write_all(file, text_string(&content), content.length);
}

static char *find_store(const char *home)
{
    const char *named = getenv("BUILDX_CONFIG");
    AUTO_FREE char *client = containers_client_directory(home);

    return named && *named ? xstrdup(named) : path_join(client, "buildx");
}

int buildx_copy_store(const struct spec *spec, const char *home)
{
    AUTO_FREE char *from = find_store(home);
    AUTO_FREE char *to = path_join(TEXT_OF(spec, relay), OWNER_BUILDX);
    AUTO_FREE char *old_builders = path_join(from, "instances");
    AUTO_FREE char *new_builders = path_join(to, "instances");
    AUTO_STRLIST struct strlist builders = {0};
    AUTO_STRLIST struct strlist files = {0};

    if (file_list(old_builders, &builders) < 0 || !builders.count)
        return 0;

    int r = mkdir(to, 0700) < 0 || mkdir(new_builders, 0700) < 0 ? -errno : file_list(from, &files);

    strlist_for_each(name, &builders)
        strlist_push(&files, path_join("instances", name));
    strlist_for_each(name, &files)
        r = r < 0 ? r : copy_file(&(struct copy){spec, home, from, to}, name);
    return r;
}
