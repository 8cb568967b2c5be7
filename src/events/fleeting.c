#include "events/fleeting.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define SEPARATORS "._-~/@"
#define AIDS "lock lck tmp temp new part partial swp swx journal wal shm"
/* Of mkstemp()'s XXXXXX. */
#define RANDOM_LENGTH 6
#define COUNTER_DIGITS 5
#define HASH_DIGITS 8

static char *part_at(const char *at)
{
    return xstrndup(at, strcspn(at, SEPARATORS));
}

static bool is_number(const char *part)
{
    return *part && !part[strspn(part, DIGITS)];
}

static bool is_pid(const char *part, pid_t pid)
{
    return is_number(part) && pid > 0 && strtol(part, NULL, 10) == pid;
}

/* Words turn from small letters to a capital only to go on in small ones, and end in digits. */
static size_t odd_turns(const char *part)
{
    size_t turns = 0;

    for (const unsigned char *at = (const void *)part; at[0] && at[1]; at++)
        turns += (isdigit(at[0]) && isalpha(at[1])) ||
                 (islower(at[0]) && isupper(at[1]) && !(islower(at[2]) && islower(at[3]))) ||
                 (isupper(at[0]) && isupper(at[1]) && islower(at[2]));
    return turns;
}

static bool is_random(const char *part, bool ends_name)
{
    size_t length = strlen(part);

    if (length < RANDOM_LENGTH || is_number(part))
        return false;
    if (length >= HASH_DIGITS && !part[strspn(part, DIGITS "abcdef")])
        return true;
    return odd_turns(part) >= (ends_name && length == RANDOM_LENGTH ? 1 : 2);
}

bool fleeting_has_random_part(const char *name)
{
    for (const char *at = name; *(at += strspn(at, SEPARATORS)); at += strcspn(at, SEPARATORS)) {
        AUTO_FREE char *part = part_at(at);

        if (is_random(part, false))
            return true;
    }
    return false;
}

/* `at` is the start of a part. */
static bool differs(const char *name, const char *at, pid_t pid)
{
    AUTO_FREE char *part = part_at(at);
    const char *digits = part + strlen(part);

    while (digits > part && isdigit((unsigned char)digits[-1]))
        digits--;
    return is_random(part, at > name + 1 && !at[strlen(part)]) ||
           strlen(digits) >= COUNTER_DIGITS || is_pid(digits, pid) ||
           (starts_with(at, "tmp") && strspn(at + 3, ALNUM "_") >= RANDOM_LENGTH);
}

struct fleeting fleeting_find(const char *name, pid_t pid)
{
    size_t length = strlen(name), before = 0;
    struct fleeting found = {length, false};

    for (const char *at = name; *(at += strspn(at, SEPARATORS)); at = name + before) {
        AUTO_FREE char *part = part_at(at);
        bool follows_aid = found.stem < length;

        found.differs = differs(name, at, pid) || (follows_aid && is_number(part));
        if (!found.differs && !(before && word_in(part, AIDS)))
            found.stem = length;
        else if (!follows_aid)
            found.stem = before;
        if (found.differs)
            return found;
        before = at + strlen(part) - name;
    }
    if (found.stem == length && length > 1 && ends_with(name, "~"))
        found.stem--;
    return found;
}

char *fleeting_socket_glob(const char *address, pid_t pid)
{
    const char *name = basename(address);
    AUTO_TEXT struct text glob = {0};

    for (const char *at = address; *at;) {
        AUTO_FREE char *part = part_at(at);
        /* A daemon binds before it forks, and so has another PID by now. */
        bool is_suffix = is_number(part) && ends_with(text_string(&glob), ".sock.");
        bool is_whole = (at == address || strchr("/@", at[-1])) && strchr("/", at[strlen(part)]);

        if (!*part)
            text_add_bytes(&glob, at, 1);
        else if (!is_whole && (is_suffix || is_pid(part, pid) ||
                               (at >= name && is_random(part, !at[strlen(part)]))))
            text_add(&glob, "*");
        else
            text_push(&glob, with_backslashes(part, "*?[\\"));
        at += *part ? strlen(part) : 1;
    }
    return text_take(&glob);
}
