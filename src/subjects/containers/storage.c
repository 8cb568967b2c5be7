#include "subjects/containers/storage.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/url.h"
#include "subjects/files/files.h"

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

/* The engine relabels the source for z and Z, and Podman chowns it for U, whatever else is asked.
 */
static bool reworks_source(const char *options)
{
    return has_option(options, "z") || has_option(options, "Z") || has_option(options, "U");
}

/* Podman's O puts an overlay on the source. */
static bool spares_source(const char *options)
{
    return (has_option(options, "ro") || has_option(options, "O")) && !reworks_source(options);
}

/* Those of a mount or a volume that is given as an object, as a list with commas. */
static char *options_of(json_object *mount)
{
    AUTO_TEXT struct text options = {0};

    text_add(&options, json_object_get_boolean(api_member(mount, "ReadOnly")) ? "ro" : "");
    json_for_each(option, api_member(mount, "Options"))
        text_addf(&options, ",%s", api_text(option));
    return xstrdup(text_string(&options));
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
                 (path_within(real, TEXT_OF(spec, relay)) && ends_with(real, OWNER_SOCKET))))
        return path_join(TEXT_OF(spec, relay), OWNER_SOCKET);
    if (read_only)
        return NULL;
    if (mounts_read(&mounts, &error) < 0)
        call_fail(call, HTTP_STATUS_INTERNAL_SERVER_ERROR, "liveguard: %s", error.text);
    else if (!real || !ground_holds(spec, &mounts, real))
        call_object(call, "mount", "path", real ? real : source);
    return NULL;
}

/* What is written to an overlay goes to the directories that its options name, if they do. */
static void judge_overlay(struct call *call, const char *options)
{
    AUTO_FREE char *list = xstrdup(options);
    char *rest = list;

    for (const char *option; (option = strsep(&rest, ","));)
        if (starts_with(option, "upperdir=") || starts_with(option, "workdir="))
            free(judge_path(call, strchr(option, '=') + 1, false));
}

/* The local driver mounts its device: a folder, a disk, or a share such as //server/name. */
static void judge_driver_options(struct call *call, json_object *options)
{
    const char *flags = json_get_text(options, "o"), *device = json_get_text(options, "device");

    if (has_option(flags, "bind") || has_option(flags, "rbind") ||
        (device[0] == '/' && device[1] != '/'))
        free(judge_path(call, device, spares_source(flags)));
    judge_overlay(call, flags);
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

/* Returns the source to use instead, if it is the engine's socket. */
static char *judge_source(struct call *call, const char *source, const char *target,
                          const char *options)
{
    char *other = judge_path(call, source, spares_source(options));

    if (other)
        replace_string(&call->socket_inside, xstrdup(target));
    return other;
}

/*
 * SOURCE:TARGET[:OPTIONS], or only the target of an anonymous volume. Returns the entry to use
 * instead, if there is one.
 */
static char *judge_bind(struct call *call, const char *bind, const char *driver)
{
    AUTO_FREE char *source = xstrdup(bind);
    char *options = source;

    strsep(&options, ":");

    const char *target = strsep(&options, ":");

    if (!target)
        return NULL;
    options = options ?: "";
    judge_overlay(call, options);
    if (!strchr(source, '/') && *source != '.') {
        judge_volume(call, source, spares_source(options), driver, NULL);
        return NULL;
    }

    AUTO_FREE char *other = judge_source(call, source, target, options);

    return other ? xasprintf("%s%s", other, bind + strlen(source)) : NULL;
}

/* Docker's form, or that of the OCI runtime, to which an option is enough to make a bind. */
static void judge_mount(struct call *call, json_object *mount, const char *driver)
{
    const char *type = member_text(mount, "Type");
    json_object *source = api_member(mount, "Source");
    json_object *target = api_member(mount, "Target") ?: api_member(mount, "Destination");
    AUTO_FREE char *options = options_of(mount);

    judge_overlay(call, options);
    if (same_string(type, "volume")) {
        judge_volume(call, api_text(source), spares_source(options), driver,
                     api_member(mount, "VolumeOptions"));
    } else if (same_string(type, "bind") || has_option(options, "bind") ||
               has_option(options, "rbind")) {
        AUTO_FREE char *other = judge_source(call, api_text(source), api_text(target), options);

        if (other)
            json_object_set_string(source, other);
    }
}

/* CONTAINER[:OPTIONS]. Podman puts these options in place of those that the donor's mounts have. */
static void judge_volumes_from(struct call *call, const char *entry, bool is_libpod)
{
    AUTO_FREE char *name = xstrndup(entry, strcspn(entry, ":"));
    AUTO_JSON json_object *donor = call_inspect(call, API_CONTAINER, name);
    const char *options = strchr(entry, ':') ? strchr(entry, ':') + 1 : "";
    bool widens = reworks_source(options) || (is_libpod && has_option(options, "rw"));

    if (!spares_source(options) && call_object_if_foreign(call, "mount", API_CONTAINER, donor))
        widens = false;
    json_for_each(mount, json_get(donor, "Mounts")) {
        const char *volume = json_get_text(mount, "Name");

        strlist_add(&call->volumes, volume);
        if (widens && *volume)
            judge_volume(call, volume, false, "", NULL);
        else if (widens && same_string(json_get_text(mount, "Type"), "bind"))
            free(judge_path(call, json_get_text(mount, "Source"), false));
    }
}

/* Podman takes each key of Docker's map of anonymous volumes for an argument of -v. */
static void judge_volume_keys(struct call *call, json_object *volumes, const char *driver)
{
    if (!json_object_is_type(volumes, json_type_object))
        return;
    json_object_object_foreach(volumes, key, value) {
        (void)value;
        free(judge_bind(call, key, driver));
    }
}

static void judge_libpod_storage(struct call *call, json_object *config)
{
    json_for_each(entry, api_member(config, "volumes_from"))
        judge_volumes_from(call, api_text(entry), true);
    json_for_each(volume, api_member(config, "volumes")) {
        AUTO_FREE char *options = options_of(volume);

        judge_overlay(call, options);
        judge_volume(call, member_text(volume, "Name"), spares_source(options), "", NULL);
    }
    json_for_each(overlay, api_member(config, "overlay_volumes")) {
        AUTO_FREE char *options = options_of(overlay);

        judge_overlay(call, options);
        free(judge_path(call, member_text(overlay, "source"), !reworks_source(options)));
    }
    if (*member_text(config, "rootfs"))
        free(judge_path(call, member_text(config, "rootfs"),
                        json_object_get_boolean(api_member(config, "rootfs_overlay"))));
}

void storage_judge_container(struct call *call, json_object *config)
{
    const char *driver = member_text(config, "VolumeDriver");

    json_for_each(bind, api_member(config, "Binds")) {
        AUTO_FREE char *other = judge_bind(call, api_text(bind), driver);

        if (other)
            json_object_set_string(bind, other);
    }
    json_for_each(mount, api_member(config, "Mounts"))
        judge_mount(call, mount, driver);
    json_for_each(entry, api_member(config, "VolumesFrom"))
        judge_volumes_from(call, api_text(entry), false);
    judge_volume_keys(call, api_member(config, "Volumes"), driver);
    judge_libpod_storage(call, config);
}

void storage_judge_volume(struct call *call)
{
    judge_driver_options(call, api_member(call->body, "DriverOpts"));
    judge_driver_options(call, api_member(call->body, "Options"));
}

void storage_judge_build(struct call *call)
{
    AUTO_STRLIST struct strlist binds = {0};

    url_values(call->target, "volume", &binds);
    strlist_for_each(bind, &binds)
        if (*bind == '/')
            free(judge_bind(call, bind, ""));
}
