#include "subjects/containers/settings.h"

#include "policy/layer.h"

const struct setting containers_allow_setting = {
    .name = "containers.allow",
    .help =
        "Globs for the containers, volumes, networks and image tags that the job may change too.",
    .check = check_name_glob,
    .status = "allowed.containers",
    .title = "may change the containers",
    .opens = "every container, volume, network and image of this name, for removal too",
    .doubt = "it changes what the job did not make",
};

const struct setting engine_setting = {.name = "containers.engine", .form = SETTING_FACT};
const struct setting relay_setting = {.name = "containers.relay", .form = SETTING_FACT};
