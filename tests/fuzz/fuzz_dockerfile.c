/* Reads, evaluates and judges a Dockerfile. Every finding must point at one of its lines. */
#include <assert.h>
#include <stdint.h>

#include "base/alloc.h"
#include "initlint/checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int count_lines(const char *text)
{
    int lines = 1;

    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    AUTO_DOCKERFILE struct dockerfile dockerfile = {0};
    AUTO_FINDINGS struct findings findings = {0};
    struct expansion expansion = {0};
    const struct variables arguments = {.expansion = &expansion};
    AUTO_BUILD struct build build = {0};
    struct error error;

    if (dockerfile_parse("Dockerfile", text, 1, &dockerfile, &error) < 0 ||
        build_evaluate(&dockerfile, &arguments, &build, &error) < 0) {
        assert(starts_with(error.text, "Dockerfile:"));
        return 0;
    }
    for (size_t i = 0; i < build.count; i++) {
        const struct checks_subject subject = {
            .dockerfile = dockerfile.path,
            .stage = &build.stages[i],
            .findings = &findings,
            .required_script = "start.sh",
        };

        checks_container(&subject);
        checks_side_stage(&subject);
    }
    findings_sort(&findings);
    for (size_t i = 0; i < findings.count; i++)
        assert(findings.items[i].line >= 1 && findings.items[i].line <= count_lines(text));
    return 0;
}
