/* What the kernel and the loader share about git. Numbers keep their meaning. */
#pragma once

enum lg_git_word {
    LG_GIT_OTHER,
    LG_GIT_TAKES_VALUE, /* a global option */
    LG_GIT_READS,       /* a subcommand that at most refreshes the index */
    LG_GIT_UPDATE_INDEX,
    LG_GIT_REFRESH_OPTION, /* of update-index */
};

/* In the flags of a struct lg_task, where bits 1 to 15 are git's. */
enum lg_git_task_flag {
    LG_TASK_GIT_REFRESH = 1 << 1, /* its last exec of git only refreshes the index */
};
