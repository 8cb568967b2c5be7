#include "spec/git_words.h"

const struct git_word_list git_word_lists[] = {
    {LG_GIT_TAKES_VALUE,
     "-C -c --git-dir --work-tree --namespace --super-prefix --config-env --attr-source "
     "--shallow-file"},
    {LG_GIT_READS, "status diff describe"},
    {LG_GIT_UPDATE_INDEX, "update-index"},
    {LG_GIT_REFRESH_OPTION,
     "--refresh --really-refresh -q --unmerged --ignore-missing --ignore-submodules --verbose --"},
    {0},
};
