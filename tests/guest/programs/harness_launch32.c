#include "harness_launch.c" /* NOLINT(bugprone-suspicious-include): the same, in 32 bits */
