/* Any bytes as a policy file: either it compiles and its examples run, or the error has a place. */
#include <string.h>

#include "base/text.h"
#include "policy/layer.h"
#include "policy/load.h"
#include "subjects/commands/commands.h"
#include "subjects/commands/examples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct policy_source source = {
        .file = "fuzz.yaml",
        .content = size ? (const char *)data : "",
        .length = size,
        .profile = "none",
        .owner.home = "/nowhere",
    };
    CLEANUP(policy_free) struct policy policy = {0};
    CLEANUP(policy_tables_free) struct policy_tables tables = {0};
    AUTO_STRLIST struct strlist failures = {0};
    struct error error;

    if (policy_load(&source, &policy, &error) < 0) {
        if (!starts_with(error.text, "fuzz.yaml:"))
            abort();
        return 0;
    }
    policy_finish(&policy);
    if (policy_compile(&policy, &tables, &error) == 0)
        examples_run(&policy, &tables, &failures);
    return 0;
}
