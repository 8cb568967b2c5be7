#include "subjects/git/front/line.h"

#include <getopt.h>

#include "base/alloc.h"

#define OPERAND 1

/* For all the commands at once: git itself refuses an option that is another command's. */
static const struct option long_options[] = {
    {"abort", no_argument, NULL, OPTION_ABORT},
    {"cached", no_argument, NULL, OPTION_CACHED},
    {"conflict", required_argument, NULL, 'm'},
    {"create", required_argument, NULL, 'c'},
    {"detach", no_argument, NULL, 'd'},
    {"discard-changes", no_argument, NULL, 'f'},
    {"dry-run", no_argument, NULL, 'n'},
    {"exclude", required_argument, NULL, 'e'},
    {"force", no_argument, NULL, 'f'},
    {"force-create", required_argument, NULL, 'C'},
    {"guess", no_argument, NULL, OPTION_OTHER},
    {"hard", no_argument, NULL, OPTION_HARD},
    {"ignore-other-worktrees", no_argument, NULL, OPTION_OTHER},
    {"ignore-unmatch", no_argument, NULL, OPTION_OTHER},
    {"merge", no_argument, NULL, 'm'},
    {"no-guess", no_argument, NULL, OPTION_OTHER},
    {"no-overwrite-ignore", no_argument, NULL, OPTION_OTHER},
    {"no-progress", no_argument, NULL, OPTION_OTHER},
    {"no-recurse-submodules", no_argument, NULL, OPTION_NO_SUBMODULES},
    {"no-track", no_argument, NULL, 't'},
    {"orphan", required_argument, NULL, OPTION_ORPHAN},
    {"ours", no_argument, NULL, '2'},
    {"patch", no_argument, NULL, 'p'},
    {"progress", no_argument, NULL, OPTION_OTHER},
    {"quiet", no_argument, NULL, 'q'},
    {"recurse-submodules", no_argument, NULL, OPTION_SUBMODULES},
    {"skip", no_argument, NULL, OPTION_SKIP},
    {"source", required_argument, NULL, 's'},
    {"staged", no_argument, NULL, 'S'},
    {"theirs", no_argument, NULL, '3'},
    {"track", optional_argument, NULL, 't'},
    {"worktree", no_argument, NULL, 'W'},
    {0},
};

int line_read(const struct strlist *command, const char *letters, struct line *line)
{
    AUTO_FREE char *in_order = xasprintf("-%s", letters);
    int count = (int)command->count, at = 1;

    opterr = optind = 0;
    for (int option;
         (option = getopt_long(count, command->items, in_order, long_options, NULL)) >= 0;
         at = optind) {
        if (option == '?')
            return -EINVAL;
        line->given[option]++;
        if (option == OPERAND)
            strlist_add(&line->operands, optarg);
        else if (option == 'e')
            strlist_push(&line->excludes, xasprintf("--exclude=%s", optarg));
        else if (option == 's')
            line->source = optarg;
    }
    line->has_dashes = at < count;
    for (at++; at < count; at++)
        strlist_add(&line->paths, command->items[at]);
    return 0;
}

void line_free(struct line *line)
{
    strlist_free(&line->excludes);
    strlist_free(&line->operands);
    strlist_free(&line->paths);
}
