/*
 * The tree of pins, and the lock on it. Every layout keeps to this much, so that any build can list
 * and detach another's guards:
 *
 *     LAYOUT/guards/NAME   the guard's record, whose "slot" indexes
 *     LAYOUT/maps/guards   an array whose values start with a 32-bit id; 0 switches the guard off
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "layout.h"

#define PINS_MOUNT "/sys/fs/bpf"
#define PINS_ROOT PINS_MOUNT "/liveguard"
#define PINS_OURS PINS_ROOT "/" LG_LAYOUT

/* Waits for the lock and returns its descriptor. Without `create`, -ENOENT if there is no tree. */
int pins_lock(bool create, struct error *error);
/* Also removes the tree's root if it is empty. */
void pins_unlock(int *lock);

/* Removes a layout's directory. The kernel detaches its programs in the background. */
void pins_remove(const char *layout);

/* Opens LAYOUT/KIND/NAME. */
int pins_open(const char *layout, const char *kind, const char *name);
char *pins_path(const char *layout, const char *kind, const char *name);
