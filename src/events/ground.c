#include "events/ground.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

#define BROAD                                                                                      \
    "~/.cache ~/.config ~/.local ~/.local/* ~/Desktop ~/Documents ~/Downloads "                    \
    "/* /home/* /usr/* /usr/local/* /var/* /run/user /run/user/*"

char *ground_spelling(const char *path, const char *home)
{
    bool in_home = home && strlen(home) > 1 && path_within(path, home);

    return in_home ? xasprintf("~%s", path + strlen(home)) : xstrdup(path);
}

bool ground_is_broad(const char *directory, const char *home)
{
    AUTO_FREE char *spelt = ground_spelling(directory, home);

    return word_matches(spelt, BROAD, FNM_PATHNAME) || (home && path_within(home, directory));
}

char *ground_entry_for(const char *path, bool is_directory, const char *home)
{
    AUTO_FREE char *parent = path_parent(path);

    return is_directory || ground_is_broad(parent, home) ? xstrdup(path) : TAKE(parent);
}
