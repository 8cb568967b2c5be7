#include "subjects/git/front/stop.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/git/front/paths.h"

#define OBJECT_NAME_FILE_MAX 256

void stop_free(struct stop *stop)
{
    free(stop->git_directory);
    free(stop->incoming);
    strlist_free(&stop->unlike_incoming);
    strlist_free(&stop->unlike_merged);
    text_free(&stop->patch);
}

/* In nanoseconds; 0 if there is no such file. */
static int64_t written_at(const struct stop *stop, const char *name)
{
    AUTO_FREE char *path = path_join(stop->git_directory, name);
    struct stat status;

    return stat(path, &status) < 0 ? 0
                                   : status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec;
}

int stop_read(const struct git_call *call, struct stop *stop)
{
    AUTO_FREE char *heads =
        git_ask_line(call, WORDS("rev-list", "--no-walk=unsorted", "--ignore-missing", "MERGE_HEAD",
                                 "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "--"));

    stop->git_directory = git_ask_line(call, WORDS("rev-parse", "--absolute-git-dir"));
    if (!heads || !stop->git_directory)
        return -EIO;
    if (*heads)
        stop->incoming = xstrndup(heads, strcspn(heads, "\n"));
    stop->is_midway = stop->incoming || written_at(stop, "SQUASH_MSG") ||
                      written_at(stop, "rebase-apply") || written_at(stop, "sequencer");

    /* The message is written last. A later AUTO_MERGE is that of a `stash pop`, and holds work. */
    int64_t stopped_at = written_at(stop, "MERGE_MSG") ?: written_at(stop, "SQUASH_MSG");

    if (stop->is_midway && stopped_at && written_at(stop, "AUTO_MERGE") <= stopped_at) {
        AUTO_FREE char *tree = git_ask_line(call, WORDS("rev-parse", "--verify", "AUTO_MERGE"));

        stop->has_merged = tree;
    }
    return 0;
}

char *stop_rebase_origin(const struct stop *stop)
{
    static const char *const files[] = {"rebase-merge/orig-head", "rebase-apply/orig-head"};

    for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
        AUTO_FREE char *path = path_join(stop->git_directory, files[i]);
        AUTO_TEXT struct text content = {0};

        if (file_read(path, OBJECT_NAME_FILE_MAX, &content) != -ENOENT)
            return xstrndup(text_string(&content), strcspn(text_string(&content), "\n"));
    }
    return NULL;
}

char *stop_merged_object(const struct git_call *call, const struct stop *stop, const char *path)
{
    AUTO_FREE char *name = xasprintf("AUTO_MERGE:%s", path);

    return stop->has_merged ? git_ask_line(call, WORDS("rev-parse", "--verify", name)) : NULL;
}

static int compare_index(const struct git_call *call, const char *tree, struct strlist *unlike)
{
    int r = git_ask_list(call, WORDS("diff-index", "--cached", "--name-only", "-z", tree, "--"),
                         NULL, unlike);

    strlist_sort(unlike);
    return r;
}

int stop_compare_index(const struct git_call *call, struct stop *stop)
{
    AUTO_FREE char *patch = path_join(stop->git_directory, "rebase-apply/patch");
    int r = file_read(patch, SIZE_MAX, &stop->patch);

    if (r == -ENOENT)
        r = 0;
    if (r == 0 && stop->incoming)
        r = compare_index(call, stop->incoming, &stop->unlike_incoming);
    return r == 0 && stop->has_merged ? compare_index(call, "AUTO_MERGE", &stop->unlike_merged) : r;
}

/* `am` may leave no AUTO_MERGE. So this asks whether the patch has each line that is changed. */
static bool follows_patch(const struct git_call *call, const struct stop *stop, const char *path)
{
    AUTO_FREE char *pathspec = xasprintf(":(top,literal)%s", path);
    AUTO_FREE char *diff =
        git_ask_line(call, WORDS("diff-index", "--cached", "-U0", "HEAD", "--", pathspec));
    char *hunks = diff ? strstr(diff, "\n@@") : NULL;

    for (char *rest = hunks, *line; (line = strsep(&rest, "\n"));) {
        AUTO_FREE char *whole = xasprintf("\n%s\n", line);

        if ((*line == '+' || *line == '-') && !strstr(stop->patch.data, whole))
            return false;
    }
    return hunks;
}

bool stop_has_staged(const struct git_call *call, const struct stop *stop, const char *path)
{
    return (stop->incoming && !paths_have(&stop->unlike_incoming, path)) ||
           (stop->has_merged && !paths_have(&stop->unlike_merged, path)) ||
           (stop->patch.length && follows_patch(call, stop, path));
}
