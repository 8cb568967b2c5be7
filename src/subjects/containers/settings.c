#include "subjects/containers/settings.h"

#include "policy/layer.h"
#include "spec/spec.h"

static int amend_container(struct spec *spec, bool adds, const char *entry, struct error *error)
{
    return spec_amend_exceptions(spec, &containers_allow_setting, RULE_BIT(CONTAINER), adds, entry,
                                 error);
}

const struct setting containers_allow_setting = {
    .name = "containers.allow",
    .help =
        "Globs for the containers, volumes, networks and image tags that the job may change too.",
    .flag =
        {"allow-container", "GLOB|ID",
         "let the job change these containers too, such as the services that its runner started"},
    .check = check_name_glob,
    .amend = amend_container,
    .status = "allowed.containers",
    .title = "may change the containers",
    .opens = "every container, volume, network and image of this name, for removal too",
    .doubt = "it changes what the job did not make",
};

const struct setting engine_setting = {.name = "containers.engine", .form = SETTING_FACT};
const struct setting relay_setting = {.name = "containers.relay", .form = SETTING_FACT};
