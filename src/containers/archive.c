#include "containers/archive.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "containers/tags.h"

/* An engine sets no tag before it has read the archive's end, which only padding can follow. */
#define HELD_BYTES ((size_t)256 << 10)
#define INDEX_BYTES_MAX (4 << 20)

struct archive {
    struct sieve sieve;
    json_object *kept;
    struct text held;
    pid_t tar; /* 0 until the first bytes have shown the compression */
    int input;
    int indexes; /* the archive's JSON files, one after the other */
};

/* From a pipe, tar does not find it out by itself. */
static const char *compression_of(const char *start)
{
    return starts_with(start, "\x1f\x8b")           ? "--gzip"
           : starts_with(start, "BZh")              ? "--bzip2"
           : starts_with(start, "\3757zXZ")         ? "--xz"
           : starts_with(start, "\x28\xb5\x2f\xfd") ? "--zstd"
                                                    : NULL;
}

static void start_tar(struct archive *archive)
{
    int ends[2];

    archive->indexes = memfd_create("indexes", MFD_CLOEXEC);
    archive->tar = -1;
    if (archive->indexes < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return;
    archive->tar = fork();
    if (archive->tar == 0) {
        unsetenv("TAR_OPTIONS");
        if (dup2(ends[0], STDIN_FILENO) >= 0 && dup2(archive->indexes, STDOUT_FILENO) >= 0 &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){INDEX_BYTES_MAX, INDEX_BYTES_MAX}) == 0)
            execlp("tar", "tar", "-xOf-", "--wildcards", "*.json",
                   compression_of(text_string(&archive->held)), NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[0]);
    archive->input = ends[1];
}

/* Returns whether it has read the archive. */
static bool end_tar(struct archive *archive)
{
    pid_t tar = archive->tar;
    int status = -1;

    cleanup_close(&archive->input);
    archive->tar = -1;
    return tar > 0 && TEMP_FAILURE_RETRY(waitpid(tar, &status, 0)) == tar && status == 0;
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

static void judge(struct call *call, struct archive *archive)
{
    AUTO_JSON json_object *names = json_object_new_object();

    if (!(end_tar(archive) && read_names(archive->indexes, names)) && !call->owner->spec->audit)
        call_fail(call, HTTP_STATUS_BAD_REQUEST,
                  "liveguard: cannot judge this load: tar finds no images in the archive. It may "
                  "be damaged, or GNU tar or its decompressor may be missing");
    json_object_object_foreach(names, tag, ids)
        tags_judge_move(call, archive->kept, tag, api_text(ids));
}

static bool pass(struct call *call, enum sieve_part part, struct text *bytes)
{
    struct archive *archive = (struct archive *)call->sieve;
    struct text *held = &archive->held;
    const struct text *unseen = archive->tar ? bytes : held;
    bool is_last = part == SIEVE_END_OF_BODY;

    text_add_bytes(held, text_string(bytes), bytes->length);
    if (!archive->tar && (is_last || held->length >= HELD_BYTES))
        start_tar(archive);
    /* If tar has given up, its status says so. */
    if (archive->input >= 0 && file_write_all(archive->input, unseen->data, unseen->length) < 0)
        cleanup_close(&archive->input);
    if (is_last)
        judge(call, archive);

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
    struct archive *archive = (struct archive *)sieve;

    end_tar(archive);
    cleanup_close(&archive->indexes);
    json_cleanup(&archive->kept);
    text_free(&archive->held);
    free(archive);
}

void archive_load(struct call *call)
{
    AUTO_JSON json_object *kept = tags_kept(call);

    if (!json_object_object_length(kept))
        return;

    struct archive *archive = xcalloc(1, sizeof(*archive));

    *archive = (struct archive){{pass, release}, TAKE(kept), .input = -1, .indexes = -1};
    call->sieve = &archive->sieve;
}
