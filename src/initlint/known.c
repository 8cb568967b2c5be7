#include "initlint/known.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define BUILD_WORDS                                                                                \
    "static muslc musl linux amd64 x86 i386 i686 arm arm64 armel armhf armv7 aarch64 ppc64el "     \
    "ppc64le powerpc64le riscv64 s390x mips64el"
#define S6_PROGRAMS "s6-svscan s6-linux-init s6-overlay-suexec"
#define ARCHIVE_WORDS "overlay noarch installer deb rpm apk tar gz tgz xz bz2 zst zip git *"

const char *init_name(enum init_kind kind)
{
    static const char *const names[INIT_KINDS] = {"", "tini", "dumb-init", "catatonit", "s6"};

    return names[kind];
}

static bool is_version(const char *piece)
{
    return isdigit((unsigned char)piece[*piece == 'v']);
}

/* A version, a platform or a format may follow the name: tini-wrapper.sh and tini.asc are none. */
static bool is_build_of(const char *file, enum init_kind kind, const char *suffix_words)
{
    if (!starts_with(file, init_name(kind)))
        return false;

    AUTO_FREE char *suffix = xstrdup(file + strlen(init_name(kind)));
    char *rest = suffix;

    if (!strchr("-_.*", *suffix))
        return false;
    for (const char *piece; (piece = strsep(&rest, "-_."));)
        if (*piece && !is_version(piece) && !word_in(piece, suffix_words))
            return false;
    return true;
}

static enum init_kind init_of_file(const char *file, const char *suffix_words)
{
    if (word_in(file, S6_PROGRAMS))
        return INIT_S6;
    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++)
        if (is_build_of(file, kind, suffix_words))
            return kind;
    return INIT_NONE;
}

enum init_kind init_of_program(const char *path)
{
    return same_string(path, "/init") ? INIT_S6 : init_of_file(basename(path), BUILD_WORDS);
}

/* What follows the version of a package file, such as "-1.el9", follows no rule. */
static void cut_package_version(char *file)
{
    if (!ends_with(file, ".rpm") && !ends_with(file, ".deb") && !ends_with(file, ".apk"))
        return;
    while (*file && !(strchr("-_", *file) && is_version(file + 1)))
        file++;
    *file = '\0';
}

enum init_kind init_of_artifact(const char *word)
{
    AUTO_FREE char *path = xstrndup(word, strcspn(word, "?#"));
    char *file = basename(path);

    /* conda's CHANNEL::PACKAGE */
    if (strstr(file, "::"))
        file = strstr(file, "::") + 2;
    file[strcspn(file, "=<>~@: ")] = '\0';
    cut_package_version(file);
    return init_of_file(file, BUILD_WORDS " " ARCHIVE_WORDS);
}
