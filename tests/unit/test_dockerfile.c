#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "initlint/build.h"

struct image {
    struct expansion expansion;
    struct variables arguments;
    struct dockerfile dockerfile;
    struct build build;
};

static void image_free(struct image *image)
{
    build_free(&image->build);
    dockerfile_free(&image->dockerfile);
}

static const struct build_stage *last_stage(struct image *image, const char *text)
{
    struct error error;

    image->arguments.expansion = &image->expansion;
    if (dockerfile_parse("Dockerfile", text, 1, &image->dockerfile, &error) < 0 ||
        build_evaluate(&image->dockerfile, &image->arguments, &image->build, &error) < 0)
        fail_msg("%s in:\n%s", error.text, text);
    return &image->build.stages[image->build.count - 1];
}

static void test_the_entrypoint_is_found_on_its_line(void **state)
{
    static const struct {
        const char *text;
        int line;
    } cases[] = {
        {"from a\n  entrypoint\t[\"tini\"]", 2},
        {"FROM a\nENTRYPOINT [ \\  \n# note\n\n \"tini\" \\\n]\n", 2},
        {"FROM a\nENTRY\\\nPOINT [\"ti\\u006ei\"]\n", 2},
        {"FROM a\n# a comment does not continue \\\nENTRYPOINT [\"tini\"]\n", 3},
        {"FROM a\nRUN echo \\\\\nENTRYPOINT [\"tini\"]\n", 3},
        {"# syntax=x\n#  ESCAPE = `\nFROM a\nWORKDIR C:\\\nENTRYPOINT `\n[\"tini\"]\n", 5},
        {"\n# escape=`\nFROM a\nENTRYPOINT \\\n[\"tini\"]\n", 4},
        {"FROM a\nENTRYPOINT [\"tini\"]\nRUN <<A cat 3<<-'B'\nFROM b\nA\n\tFROM c\n\tB\n", 2},
        {"FROM a\nENTRYPOINT [\"tini\"]\nRUN cat << EOF\nFROM b\nEOF\n", 2},
        {"FROM a\nRUN echo \"a <<B\" $((1 << 2)) $(( 1 << 2 )) <<<c\nENTRYPOINT [\"tini\"]\n", 3},
        {"FROM --platform=$BUILDPLATFORM a as Base\nENTRYPOINT [\"tini\"]\nFROM base\n", 2},
        {"ARG A=b\nARG B=\"${A}ase\"\nFROM a AS base\nENTRYPOINT [\"tini\"]\nFROM ${C:-$B}\n", 4},
        {"FROM a AS b-amd64\nENTRYPOINT [\"tini\"]\nFROM b-$TARGETARCH\n", 2},
        {"FROM a AS b\nONBUILD ENTRYPOINT [\"tini\"]\nFROM b\n", 2},
        {"FROM a\nENTRYPOINT [\"tini\"]\nONBUILD ENTRYPOINT [\"app\"]\n", 2},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        CLEANUP(image_free) struct image image = {0};
        const struct dockerfile_instruction *found = last_stage(&image, cases[i].text)->entrypoint;

        if (!found || found->line != cases[i].line || !strlist_has(&found->argv, "tini"))
            fail_msg("wrong ENTRYPOINT in:\n%s", cases[i].text);
    }
}

static void test_only_strict_json_is_the_exec_form(void **state)
{
    static const char *const shell_forms[] = {
        "tini --", "['tini']", "[\"tini\",]", "[tini]", "[\"tini\"] # note", "[\"tini\"", "[null]",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(shell_forms); i++) {
        CLEANUP(image_free) struct image image = {0};
        AUTO_FREE char *text = xasprintf("FROM a\nENTRYPOINT %s\n", shell_forms[i]);

        if (last_stage(&image, text)->entrypoint->exec_form)
            fail_msg("%s was read as the exec form", shell_forms[i]);
    }
}

static void expect_installed(const char *instructions, enum init_kind expected)
{
    CLEANUP(image_free) struct image image = {0};
    AUTO_FREE char *text = xasprintf("FROM a AS first\n%s\n", instructions);
    const struct inventory *inventory = &last_stage(&image, text)->inventory;

    for (enum init_kind kind = INIT_TINI; kind < INIT_KINDS; kind++)
        if (inventory_has(inventory, kind) != (kind == expected))
            fail_msg("wrong answer for %s in:\n%s", init_name(kind), text);
}

static void test_ways_to_install(void **state)
{
    static const char *const tini[] = {
        "RUN set -e; DEBIAN_FRONTEND=noninteractive apt-get -y install \\\n# init\n tini=0.19.0-1",
        "RUN --mount=type=cache,target=/var/cache/apk apk add 'tini>=0.19' && rm -rf /tmp/*",
        "RUN [\"apt-get\", \"install\", \"tini\"]",
        "RUN [\"sh\", \"-ec\", \"microdnf install tini-static\"]",
        "RUN if true; then sudo yum install -y https://example.test/tini-0.19.0-1.el9.rpm; fi",
        "RUN mamba install conda-forge::tini",
        "ARG PACKAGES=\"curl tini\"\nRUN apt install $PACKAGES",
        "ENV PACKAGES curl tini\nRUN apt install ${PACKAGES}",
        "RUN deps='tini git'; install_packages $deps",
        "RUN <<EOF\nset -e\napk add \\\n  tini\nEOF",
        "RUN bash -e <<-EOF\n\tapk add tini\n\tEOF",
        "ADD --chmod=755 https://example.test/${VERSION}/tini-static-${TARGETARCH} /tini",
        "RUN curl -fsSLo /bin/tini \"https://example.test/tini-$(dpkg --print-architecture)\"",
        "RUN wget -qO- https://example.test/tini >/sbin/tini",
        "COPY [\"vendor/tini\", \"/usr/bin/\"]",
        "COPY --from=outside:1 /usr/bin/tini /usr/bin/",
        "RUN apk add tini\nFROM first",
        "RUN apt install tini\nFROM b\nCOPY --from=first /usr/bin/ /usr/bin/",
        "RUN cd /out && wget https://example.test/tini\nFROM b\nCOPY --from=0 /out/* /bin/",
        "RUN apt-get install tini gcc && apt-get purge gcc",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(tini); i++)
        expect_installed(tini[i], INIT_TINI);
    expect_installed("RUN python3 -m pip install dumb-init==1.2.5", INIT_DUMB_INIT);
    expect_installed("RUN wget -O /bin/di https://example.test/dumb-init_1.2.5_x86_64",
                     INIT_DUMB_INIT);
    expect_installed("ENV PATH=/venv/bin:$PATH\nRUN pip install dumb-init\n"
                     "FROM b\nCOPY --from=first /venv /venv",
                     INIT_DUMB_INIT);
    expect_installed("RUN zypper in catatonit", INIT_CATATONIT);
    expect_installed("RUN curl -L https://example.test/s6-overlay-noarch.tar.xz | tar -C /s6 -xJ\n"
                     "FROM b\nCOPY --from=first /s6/ /",
                     INIT_S6);
    expect_installed("COPY --from=example.test/s6-overlay:3 / /", INIT_S6);
}

static void test_mentions_that_install_nothing(void **state)
{
    static const char *const mentions[] = {
        "RUN apk add curl # tini",
        "RUN apk add \\\n  # tini \\\n  curl",
        "RUN <<EOF\n# apk add tini\nEOF",
        "RUN cat <<EOF >/notes\napk add tini\nEOF",
        "COPY <<EOF /notes\napk add tini\nEOF",
        "RUN echo apk add tini",
        "RUN apk add curl && tini --version",
        "RUN for name in tini; do which $name; done",
        "RUN apk add tinier continuity libtini tini-doc",
        "RUN chmod +x /usr/bin/tini && ln -s /usr/bin/tini /sbin/tini",
        "ENV TINI_VERSION=v0.19.0 INIT=tini\nLABEL init=tini",
        "COPY tini-wrapper.sh tini.asc /usr/bin/",
        "COPY docker/s6-overlay /etc/s6-overlay",
        "RUN apt-get install tini\nRUN apt-get purge -y tini",
        "RUN apt-get install tini && rm -f /usr/bin/tini",
        "RUN apk add tini\nFROM b",
        "RUN apk add tini\nFROM b\nCOPY --from=first /app /app",
        "ONBUILD RUN apk add tini",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(mentions); i++)
        expect_installed(mentions[i], INIT_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_entrypoint_is_found_on_its_line),
        cmocka_unit_test(test_only_strict_json_is_the_exec_form),
        cmocka_unit_test(test_ways_to_install),
        cmocka_unit_test(test_mentions_that_install_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
