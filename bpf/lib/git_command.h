#pragma once

#include "state/git_command.h"
