#include "policy/profiles.h"

#include <strings.h>

#include "base/embed.h"

/* The Makefile sets LG_PROFILES to PROFILE(NAME) for each src/profiles/NAME.yaml. */
#define PROFILE(name) EMBED(profile_text_##name, LG_PROFILES_DIR "/" #name ".yaml")
LG_PROFILES
#undef PROFILE

#define PROFILE(name) {#name, profile_text_##name},
const struct profile profiles[] = {LG_PROFILES{0}};

const struct profile *profile_find(const char *name)
{
    if (strcasecmp(name, PROFILE_DEFAULT) == 0)
        name = "strict";
    for (const struct profile *profile = profiles; profile->name; profile++)
        if (strcasecmp(profile->name, name) == 0)
            return profile;
    return NULL;
}
