/* Git's aliases. */
#pragma once

#include "subjects/git/front/ask.h"

/* Puts in the command's place what it stands for. An alias that runs a shell stays as it is. */
void alias_expand(struct git_call *call);
