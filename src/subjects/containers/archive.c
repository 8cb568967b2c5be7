#include "subjects/containers/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/tags.h"

/* An engine sets no tag before it has read the archive's end, which only padding can follow. */
#define HELD_BYTES ((size_t)256 << 10)
#define INDEX_BYTES_MAX (4 << 20)
#define BLOCK_BYTES (64 << 10)

/* libarchive pulls its input, and the relay is pushed its own, so a child reads from a pipe. */
struct load {
    struct sieve sieve;
    json_object *kept;
    struct text held;
    pid_t reader;
    int input;
    int indexes; /* the archive's JSON files, one after the other */
};

/* It knows the formats that the engines do. */
static bool extract_indexes(int input, int indexes)
{
    struct archive *archive = must_exist(archive_read_new());
    struct archive_entry *entry;
    la_int64_t room = INDEX_BYTES_MAX;

    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);

    int r = archive_read_open_fd(archive, input, BLOCK_BYTES);

    /* A warning is about the spelling of a name. */
    while (r == ARCHIVE_OK &&
           ((r = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || r == ARCHIVE_WARN)) {
        r = ARCHIVE_OK;
        if (!ends_with(archive_entry_pathname(entry) ?: "", ".json"))
            continue;
        room -= archive_entry_size(entry);
        r = room < 0 ? ARCHIVE_FATAL : archive_read_data_into_fd(archive, indexes);
    }
    archive_read_free(archive);
    return r == ARCHIVE_EOF;
}

static void start_reader(struct load *load)
{
    int ends[2];

    load->indexes = memfd_create("indexes", MFD_CLOEXEC);
    if (load->indexes < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return;
    load->reader = fork();
    if (load->reader == 0) {
        close(ends[1]);
        _exit(extract_indexes(ends[0], load->indexes) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[0]);
    load->input = ends[1];
}

/* Returns whether it has read the archive. */
static bool end_reader(struct load *load)
{
    pid_t reader = load->reader;
    int status = -1;

    cleanup_close(&load->input);
    load->reader = -1;
    return reader > 0 && TEMP_FAILURE_RETRY(waitpid(reader, &status, 0)) == reader && status == 0;
}

static void add_name(json_object *names, const char *reference, const char *id)
{
    AUTO_FREE char *tag = tag_normal(reference);
    AUTO_FREE char *ids = xasprintf("%s %s", json_get_text(names, tag), id);

    json_set_text(names, tag, ids);
}

/* Docker's manifest.json or OCI's index.json. Which one has an image's id depends on the engine. */
static void add_names(json_object *names, json_object *index)
{
    json_for_each(image, index)
        json_for_each(tag, json_get(image, "RepoTags"))
            add_name(names, api_text(tag), json_get_text(image, "Config"));
    json_for_each(image, json_get(index, "manifests")) {
        json_object *notes = json_get(image, "annotations");
        const char *id = json_get_text(image, "digest");

        add_name(names, json_get_text(notes, "io.containerd.image.name"), id);
        add_name(names, json_get_text(notes, "org.opencontainers.image.ref.name"), id);
    }
}

static bool read_names(int indexes, json_object *names)
{
    AUTO_TEXT struct text all = {0};

    if (lseek(indexes, 0, SEEK_SET) < 0 || file_read_fd(indexes, INDEX_BYTES_MAX, &all) < 0)
        return false;

    json_tokener *tokener = must_exist(json_tokener_new());

    for (size_t at = 0; at < all.length; at += json_tokener_get_parse_end(tokener)) {
        AUTO_JSON json_object *index =
            json_tokener_parse_ex(tokener, all.data + at, (int)(all.length - at));

        if (!index)
            break;
        add_names(names, index);
    }

    bool is_read = json_tokener_get_error(tokener) <= json_tokener_continue;

    json_tokener_free(tokener);
    return is_read;
}

static void judge(struct call *call, struct load *load)
{
    AUTO_JSON json_object *names = json_object_new_object();

    if (!(end_reader(load) && read_names(load->indexes, names)) && !call->owner->spec->audit)
        call_fail(call, HTTP_STATUS_BAD_REQUEST,
                  "liveguard: cannot judge this load: it is damaged, or no tar archive of images, "
                  "plain or packed by gzip, bzip2, xz or zstd");
    json_object_object_foreach(names, tag, ids)
        tags_judge_move(call, load->kept, tag, api_text(ids));
}

static bool pass(struct call *call, enum sieve_part part, struct text *bytes)
{
    struct load *load = (struct load *)call->sieve;
    struct text *held = &load->held;
    bool is_last = part == SIEVE_END_OF_BODY;

    text_add_bytes(held, text_string(bytes), bytes->length);
    /* If the reader has given up, its status says so. */
    if (load->input >= 0 && file_write_all(load->input, bytes->data, bytes->length) < 0)
        cleanup_close(&load->input);
    if (is_last)
        judge(call, load);

    size_t count = is_last                         ? held->length
                   : held->length > 2 * HELD_BYTES ? held->length - HELD_BYTES
                                                   : 0;

    text_consume(bytes, bytes->length);
    text_add_bytes(bytes, held->data, count);
    text_consume(held, count);
    return !call->status;
}

static void release(struct sieve *sieve)
{
    struct load *load = (struct load *)sieve;

    end_reader(load);
    cleanup_close(&load->indexes);
    json_cleanup(&load->kept);
    text_free(&load->held);
    free(load);
}

void archive_load(struct call *call)
{
    AUTO_JSON json_object *kept = tags_kept(call);

    if (!json_object_object_length(kept))
        return;

    struct load *load = xcalloc(1, sizeof(*load));

    *load = (struct load){{pass, release}, TAKE(kept), .input = -1, .indexes = -1};
    start_reader(load);
    call->sieve = &load->sieve;
}
