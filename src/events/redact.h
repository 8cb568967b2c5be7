/* Keeps the values of variables out of logged arguments. */
#pragma once

/* A copy of the argument, with "NAME=…" for whatever looks like an assignment. */
char *redact_argument(const char *argument);
