#include "containers/creation.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/ground.h"

static const char *member_text(json_object *object, const char *key)
{
    return api_text(api_member(object, key));
}

/* `options` is a list with commas. */
static bool has_option(const char *options, const char *option)
{
    AUTO_FREE char *all = xasprintf(",%s,", options);
    AUTO_FREE char *one = xasprintf(",%s,", option);

    return strstr(all, one);
}

/* Podman's O puts an overlay on the source. */
static bool spares_source(const char *options)
{
    return has_option(options, "ro") || has_option(options, "O");
}

static bool is_read_only(json_object *mount)
{
    json_for_each(option, api_member(mount, "Options"))
        if (spares_source(api_text(option)))
            return true;
    return json_object_get_boolean(api_member(mount, "ReadOnly"));
}

/* The engine makes a source that is missing. NULL for a path that cannot be followed. */
static char *resolve(const char *path)
{
    char *real = *path == '/' ? realpath(path, NULL) : NULL;
    const char *name = basename(path);

    if (real || *path != '/' || errno != ENOENT || same_string(name, "..") ||
        readlink(path, &(char){0}, 1) >= 0)
        return real;

    AUTO_FREE char *parent = path_parent(path);
    AUTO_FREE char *real_parent = resolve(parent);

    return real_parent ? path_join(real_parent, name) : NULL;
}

/* Returns the source to use instead, if it is the engine's socket. */
static char *judge_path(struct call *call, const char *source, bool read_only)
{
    const struct spec *spec = call->owner->spec;
    AUTO_FREE char *real = resolve(source);
    AUTO_MOUNTS struct mounts mounts = {0};
    AUTO_STRLIST struct strlist engines = {0};
    struct error error;

    owner_list_engines(spec, &engines);
    if (real && (strlist_has(&engines, real) ||
                 (path_within(real, spec->relay) && ends_with(real, OWNER_SOCKET))))
        return path_join(spec->relay, OWNER_SOCKET);
    if (read_only)
        return NULL;
    if (mounts_read(&mounts, &error) < 0)
        call_fail(call, HTTP_STATUS_INTERNAL_SERVER_ERROR, "liveguard: %s", error.text);
    else if (!real || !ground_holds(spec, &mounts, real))
        call_object(call, "mount", "path", real ? real : source);
    return NULL;
}

/* The local driver mounts its device: a folder, a disk, or a share such as //server/name. */
static void judge_driver_options(struct call *call, json_object *options)
{
    const char *flags = json_get_text(options, "o"), *device = json_get_text(options, "device");

    if (has_option(flags, "bind") || has_option(flags, "rbind") ||
        (device[0] == '/' && device[1] != '/'))
        free(judge_path(call, device, has_option(flags, "ro")));
}

/* The engine would make a missing volume without our label, so we are going to make it first. */
static void judge_volume(struct call *call, const char *name, bool read_only, const char *driver,
                         json_object *options)
{
    AUTO_JSON json_object *volume = *name ? call_inspect(call, API_VOLUME, name) : NULL;
    json_object *config = api_member(options, "DriverConfig");

    strlist_add(&call->volumes, name);
    if (!volume)
        judge_driver_options(call, api_member(config, "Options"));
    else if (!read_only)
        call_object_if_foreign(call, "mount", API_VOLUME, volume);
    if (volume || !*name)
        return;

    json_object *request = json_push(call->new_volumes, json_object_new_object());

    json_set_text(request, "Name", name);
    json_set_text(request, "Driver", config ? member_text(config, "Name") : driver);
    json_set(request, "DriverOpts", json_object_get(api_member(config, "Options")));
    json_set(request, "Labels", json_object_get(api_member(options, "Labels")));
}

/* SOURCE:TARGET[:OPTIONS], or only the target of an anonymous volume. */
static void judge_bind(struct call *call, json_object *bind, const char *driver)
{
    const char *rest = strchr(api_text(bind), ':');

    if (!rest)
        return;

    AUTO_FREE char *source = xstrndup(api_text(bind), rest - api_text(bind));
    const char *options = strchr(rest + 1, ':');
    bool read_only = options && spares_source(options + 1);

    if (!strchr(source, '/') && *source != '.') {
        judge_volume(call, source, read_only, driver, NULL);
        return;
    }

    AUTO_FREE char *other = judge_path(call, source, read_only);
    AUTO_FREE char *rewritten = other ? xasprintf("%s%s", other, rest) : NULL;

    if (rewritten)
        json_object_set_string(bind, rewritten);
}

static void judge_mount(struct call *call, json_object *mount, const char *driver)
{
    const char *type = member_text(mount, "Type");
    json_object *source = api_member(mount, "Source");

    if (same_string(type, "volume")) {
        judge_volume(call, api_text(source), is_read_only(mount), driver,
                     api_member(mount, "VolumeOptions"));
    } else if (same_string(type, "bind")) {
        AUTO_FREE char *other = judge_path(call, api_text(source), is_read_only(mount));

        if (other)
            json_object_set_string(source, other);
    }
}

/* CONTAINER[:OPTIONS] */
static void judge_volumes_from(struct call *call, const char *entry)
{
    AUTO_FREE char *name = xstrndup(entry, strcspn(entry, ":"));
    AUTO_JSON json_object *donor = call_inspect(call, API_CONTAINER, name);
    const char *options = strchr(entry, ':');

    json_for_each(mount, json_get(donor, "Mounts"))
        strlist_add(&call->volumes, json_get_text(mount, "Name"));
    if (!options || !spares_source(options + 1))
        call_object_if_foreign(call, "mount", API_CONTAINER, donor);
}

static void judge_storage(struct call *call, json_object *config)
{
    const char *driver = member_text(config, "VolumeDriver");

    json_for_each(bind, api_member(config, "Binds"))
        judge_bind(call, bind, driver);
    json_for_each(mount, api_member(config, "Mounts"))
        judge_mount(call, mount, driver);
    json_for_each(entry, api_member(config, "VolumesFrom"))
        judge_volumes_from(call, api_text(entry));
    /* The rest is libpod's. */
    json_for_each(entry, api_member(config, "volumes_from"))
        judge_volumes_from(call, api_text(entry));
    json_for_each(volume, api_member(config, "volumes"))
        judge_volume(call, member_text(volume, "Name"), is_read_only(volume), driver, NULL);
    if (*member_text(config, "rootfs"))
        free(judge_path(call, member_text(config, "rootfs"),
                        json_object_get_boolean(api_member(config, "rootfs_overlay"))));
}

static void note(struct call *call, const char *volume)
{
    int r = owner_note(call->owner, volume);

    if (r < 0)
        call_fail(call, HTTP_STATUS_INTERNAL_SERVER_ERROR, "liveguard: cannot write in %s: %s",
                  call->owner->spec->relay, strerror(-r));
}

void creation_of_network(struct call *call)
{
    note(call, "");
    owner_add_label(call->owner, call->body);
}

/* If the name exists, the engine answers with the old volume, which keeps its labels. */
void creation_of_volume(struct call *call)
{
    judge_driver_options(call, api_member(call->body, "DriverOpts"));
    judge_driver_options(call, api_member(call->body, "Options"));
    creation_of_network(call);
}

void creation_of_container(struct call *call)
{
    call->new_volumes = json_object_new_array();
    /* Docker before 27 also takes the host's settings at the top, where libpod has its own. */
    judge_storage(call, call->body);
    judge_storage(call, api_member(call->body, "HostConfig"));
    creation_of_network(call);
    json_for_each(request, call->new_volumes) {
        AUTO_JSON json_object *answer = NULL;

        owner_add_label(call->owner, request);

        int status =
            call->status ? 0 : api_call(call->engine, "POST", "/volumes/create", request, &answer);

        /* Someone else may have been quicker. */
        if (call_check(call, status, answer))
            call_object_if_foreign(call, "mount", API_VOLUME, answer);
    }
}

void creation_note_volumes(struct call *call)
{
    json_for_each(mount, json_get(call->container, "Mounts"))
        if (same_string(json_get_text(mount, "Type"), "volume") &&
            !strlist_has(&call->volumes, json_get_text(mount, "Name")))
            note(call, json_get_text(mount, "Name"));
}
