/* Finds the paths that no longer lead to what was protected: someone mounted or relinked there. */
#pragma once

#include "spec/spec.h"

enum lapse {
    LAPSE_NONE = 'n',
    LAPSE_FOUND = 'f',
    LAPSE_UNKNOWN = '?', /* the file system did not answer, or not to us */
};

/*
 * An enum lapse for each entry of each setting with `still_holds`. It needs no lock, and never
 * hangs. Only `for_root` does it look with more than the caller's rights.
 */
char *lapses_find(const struct spec *spec, bool for_root);
