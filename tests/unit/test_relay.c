#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <archive.h>
#include <archive_entry.h>
#include <cmocka.h>

#include "unit/relay_harness.h"

#define AUTO_PLAY CLEANUP(play_free)

static void add_request(struct play *play, const char *line, const char *body)
{
    text_addf(&play->request, "%s HTTP/1.1\r\nHost: docker\r\nContent-Length: %zu\r\n\r\n%s", line,
              strlen(body), body);
}

/* The last request that reached the engine and was no look-up of the relay's, or "". */
static const char *last_change(const struct play *play)
{
    const char *last = "";

    strlist_for_each(passed, &play->passed)
        if (!starts_with(passed, "GET "))
            last = passed;
    return last;
}

static void expect(const char *line, const char *body, const char *status, const char *text)
{
    AUTO_PLAY struct play play = {0};

    add_request(&play, line, body);
    play_run(&play);

    const char *response = text_string(&play.response);
    bool passes = same_string(status, "200");

    if (!starts_with(response + strlen("HTTP/1.1 "), status) ||
        !strstr(passes ? last_change(&play) : response, text) || (!passes && *last_change(&play)))
        fail_msg("%s %.200s\ngot: %s\npassed: %s", line, body, response, last_change(&play));
}

static void changes_need_the_jobs_own_object(void **state)
{
    static const char *const lines[] = {
        "POST %s/containers/%s/stop?t=1", "POST %s/containers/%s/kill",
        "POST %s/containers/%s/pause",    "POST %s/containers/%s/unpause",
        "POST %s/containers/%s/rename",   "POST %s/containers/%s/update",
        "POST %s/containers/%s/resize",   "POST %s/containers/%s/exec",
        "PUT %s/containers/%s/archive",   "POST %s/containers/%s/attach?stdin=true",
        "DELETE %s/containers/%s",        "DELETE %s/networks/%s",
        "DELETE %s/volumes/%s",           "PUT %s/volumes/%s",
    };
    static const char *const prefixes[] = {"", "/v1.41", "/v4.3.1/libpod"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(lines) * ARRAY_SIZE(prefixes); i++) {
        const char *line = lines[i / ARRAY_SIZE(prefixes)];
        const char *first = strchr(line, '%'), *second = strrchr(line, '%');
        AUTO_FREE char *start =
            xasprintf("%.*s%s%.*s", (int)(first - line), line, prefixes[i % ARRAY_SIZE(prefixes)],
                      (int)(second - first - 2), first + 2);
        AUTO_FREE char *foreign = xasprintf("%sl%%69ve%s", start, second + 2);
        AUTO_FREE char *own = xasprintf("%sown%s", start, second + 2);

        expect(foreign, "{}", "403", "containers: {allow: [live]}");
        expect(own, "{}", "200", start);
    }
}

static void the_engine_gets_the_id_that_was_judged(void **state)
{
    (void)state;
    expect("POST /v1.41/containers/own/kill?signal=9", "", "200", "/containers/0a/kill?signal=9");
    expect("DELETE /containers/missing", "", "404", "No such container: missing");
    expect("DELETE /containers/live?ignore=true", "", "403", "remove of container live");
    expect("GET /containers/live/attach/ws?stdin=1", "", "403", "attach to container live");
    expect("POST /containers/live/attach?stdin=0", "", "200", "/live/attach");
}

static void what_cannot_be_judged_is_refused(void **state)
{
    AUTO_FREE char *huge = xasprintf("{%*s}", 5 << 20, "");

    (void)state;
    expect("POST /swarm/leave", "", "403", "call of endpoint POST /swarm/leave");
    expect("POST /v4.0.0/libpod/pods/live/kill", "", "403", "endpoint");
    expect("POST /containers/live/%6bill", "", "403", "endpoint");
    expect("PATCH /containers/live", "", "403", "endpoint");
    expect("POST /containers/create", "[1", "400", "no JSON object");
    expect("POST /containers/create", huge, "413", "more than 4 MiB");
    expect("no http", "", "400", "cannot read this request");
    /* Without a guard to take it in. */
    expect("POST /containers/own/start", "", "503", "the guard does not answer");
}

static void keys_count_in_any_case(void **state)
{
    static const char create[] = "POST /containers/create";

    (void)state;
    expect(create, "{\"hostconfig\":{\"BINDS\":[\"live:/d\"]}}", "403", "mount of volume live");
    expect(create, "{\"Binds\":[\"/etc:/d:z\"]}", "403", "mount of path /etc");
    expect(create, "{\"Binds\":[\"/etc:/d\"],\"binds\":[]}", "200", " {\"binds\":[],\"Labels\"");
    expect(create, "{\"labels\":{\"a\":\"b\"}}", "200", "{\"a\":\"b\",\"liveguard-test\":\"job\"}");
    expect(create, "{\"Labels\":null}", "200", "{\"Labels\":{\"liveguard-test\":\"job\"}}");
    expect(create, "{\"Binds\":[\"/dev/null:/s\"]}", "200", "/liveguard-test/docker.sock:/s");
}

static void a_mount_that_reworks_its_source_is_not_read_only(void **state)
{
    static const struct {
        const char *before, *after, *denial;
    } forms[] = {
        {"{\"HostConfig\":{\"Binds\":[\"/etc:/d:ro,", "\"]}}", "path /etc"},
        {"{\"HostConfig\":{\"Binds\":[\"/etc:/d:", ",O\"]}}", "path /etc"},
        {"{\"HostConfig\":{\"Binds\":[\"live:/d:ro,", "\"]}}", "volume live"},
        {"{\"HostConfig\":{\"VolumesFrom\":[\"live:ro,", "\"]}}", "container live"},
        {"{\"Volumes\":{\"/etc:/d:ro,", "\":{}}}", "path /etc"},
        {"{\"mounts\":[{\"type\":\"bind\",\"source\":\"/etc\",\"options\":[\"ro\",\"", "\"]}]}",
         "path /etc"},
        {"{\"mounts\":[{\"source\":\"/etc\",\"ReadOnly\":true,\"options\":[\"rbind\",\"", "\"]}]}",
         "path /etc"},
        {"{\"volumes\":[{\"Name\":\"live\",\"Options\":[\"ro\",\"", "\"]}]}", "volume live"},
        {"{\"overlay_volumes\":[{\"source\":\"/etc\",\"options\":[\"", "\"]}]}", "path /etc"},
        {"{\"volumes_from\":[\"live:ro,", "\"]}", "container live"},
        {"{\"volumes_from\":[\"own:ro,", "\"]}", "path /etc"},
    };
    static const char *const options[] = {"nosuid", "z", "Z", "U"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
        AUTO_FREE char *build = xasprintf("POST /libpod/build?volume=/etc:/d:ro,%s", options[i]);

        expect(build, "", i ? "403" : "200", i ? "mount of path /etc" : build);
        array_for_each(form, forms, ARRAY_SIZE(forms)) {
            AUTO_FREE char *body = xasprintf("%s%s%s", form->before, options[i], form->after);

            expect("POST /containers/create", body, i ? "403" : "200", i ? form->denial : "nosuid");
        }
    }
}

static void an_overlay_writes_to_its_upper_directory(void **state)
{
    static const char *const bodies[] = {
        "{\"Binds\":[\"/usr:/d:O,upperdir=/etc\"]}",
        "{\"overlay_volumes\":[{\"source\":\"/usr\",\"options\":[\"workdir=/etc\"]}]}",
        "{\"volumes\":[{\"Name\":\"own\",\"Options\":[\"O\",\"upperdir=/etc\"]}]}",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(bodies); i++)
        expect("POST /containers/create", bodies[i], "403", "mount of path /etc");
    expect("POST /volumes/create", "{\"DriverOpts\":{\"o\":\"lowerdir=/usr,upperdir=/etc\"}}",
           "403", "mount of path /etc");
}

#define RELAY_URL "unix:///missing/liveguard-test/docker.sock"

static void a_container_is_told_where_it_has_the_socket(void **state)
{
    static const char create[] = "POST /containers/create";

    (void)state;
    expect(create,
           "{\"Env\":[\"A\",\"DOCKER_HOST=" RELAY_URL "\",\"BUILDX_CONFIG=/missing/liveguard-test/"
           "buildx\"],\"HostConfig\":{\"Binds\":[\"/dev/null:/s:ro\"]}}",
           "200", "[\"A\",\"DOCKER_HOST=unix:///s\",\"BUILDX_CONFIG=\"]");
    expect(create,
           "{\"env\":{\"CONTAINER_HOST\":\"" RELAY_URL "\"},\"mounts\":[{\"type\":\"bind\","
           "\"source\":\"/dev/null\",\"destination\":\"/s\"}]}",
           "200", "{\"CONTAINER_HOST\":\"unix:///s\"}");
    expect(create, "{\"Env\":[\"DOCKER_HOST=tcp://other\"],\"Binds\":[\"/dev/null:/s\"]}", "200",
           "DOCKER_HOST=tcp://other");
}

static void a_kept_tag_may_be_set_only_to_its_own_image(void **state)
{
    static const char *const refused[] = {
        "POST /images/create?fromImage=docker.io/library/app&tag=latest",
        "POST /images/create?fromImage=docker.io/library/app",
        "POST /images/create?fromImage=app:other&tag=latest&platform=linux/arm64",
        "POST /images/create?fromSrc=-&repo=app",
        "POST /v4.0.0/libpod/images/pull?reference=docker://docker.io/library/app",
        "POST /images/own/tag?repo=app",
        "POST /build?outputs=[{\"Type\":\"moby\",\"Attrs\":{\"name\":\"x,app\"}}]",
    };
    static const char *const passed[] = {
        "POST /images/create?fromImage=app&tag=latest&platform=linux/amd64",
        "POST /images/create?fromImage=docker.io/library/app&tag=v2",
        "POST /images/create?fromImage=docker.io/library/app&tag=sha256:d2",
        "POST /v4.0.0/libpod/images/pull?reference=docker.io/library/app&policy=missing",
        "POST /images/app/tag?repo=app",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
        expect(refused[i], "", "403", "retag of image app:latest");
    for (size_t i = 0; i < ARRAY_SIZE(passed); i++)
        expect(passed[i], "", "200", passed[i]);
    expect("POST /v4.0.0/libpod/images/app/untag", "", "403", "remove of image app:latest");
    expect("POST /v4.0.0/libpod/images/app/untag?repo=app&tag=v2", "", "200", "/untag");
}

static void add_member(struct text *tar, const char *name, const char *content, size_t size)
{
    char head[512] = {0};
    unsigned sum = 0;

    snprintf(head, 100, "%s", name);
    snprintf(head + 124, 33, "%011zo %011o %8s", size, 0, "");
    for (size_t i = 0; i < sizeof(head); i++)
        sum += head[i];
    snprintf(head + 148, 8, "%06o", sum);
    text_add_bytes(tar, head, sizeof(head));
    text_addf(tar, "%-*s", (int)size, content);
}

static la_ssize_t add_packed(struct archive *archive, void *text, const void *bytes, size_t count)
{
    (void)archive;
    text_add_bytes(text, bytes, count);
    return (la_ssize_t)count;
}

static void pack(const struct text *plain, int filter, struct text *packed)
{
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_filetype(entry, AE_IFREG);
    assert_int_equal(archive_write_add_filter(archive, filter), ARCHIVE_OK);
    archive_write_set_format_raw(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open(archive, packed, NULL, add_packed, NULL);
    archive_write_header(archive, entry);
    assert_int_equal(archive_write_data(archive, plain->data, plain->length), plain->length);
    archive_write_free(archive);
    archive_entry_free(entry);
}

static void expect_load(const char *name, const char *index, const char *status)
{
    static const int filters[] = {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_GZIP,
                                  ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD};
    AUTO_TEXT struct text tar = {0};

    add_member(&tar, "0a.json", "{}", 512);
    add_member(&tar, name, index, 512);
    add_member(&tar, "layer.tar", "", 1 << 20);
    text_add_bytes(&tar, (char[1024]){0}, 1024);
    for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
        AUTO_TEXT struct text body = {0};
        AUTO_PLAY struct play play = {0};

        pack(&tar, filters[i], &body);
        text_addf(&play.request, "POST /images/load HTTP/1.1\r\nContent-Length: %zu\r\n\r\n",
                  body.length);
        text_add_bytes(&play.request, body.data, body.length);
        play_run(&play);
        assert_memory_equal(text_string(&play.response) + strlen("HTTP/1.1 "), status, 3);
        assert_int_equal(starts_with(last_change(&play), "POST /images/load"), *status == '2');
    }
}

static void a_load_that_moves_a_kept_tag_never_arrives_whole(void **state)
{
    (void)state;
    expect_load("manifest.json", "[{\"Config\":\"0a.json\",\"RepoTags\":[\"app:latest\"]}]", "403");
    expect_load("./index.json",
                "{\"manifests\":[{\"annotations\":{\"io.containerd.image.name\":\"app\"}}]}",
                "403");
    expect_load("manifest.json", "[{\"Config\":\"1f.json\",\"RepoTags\":[\"app:latest\"]}]", "200");
    expect_load("manifest.json", "[{\"Config\":\"0a.json\",\"RepoTags\":[\"app:v2\"]}]", "200");
    expect_load("manifest.json", "[{\"RepoTags\":]", "400");
    expect("POST /images/load", "no archive", "400", "cannot judge this load");
}

static void only_testcontainers_is_not_shown_the_reaper_of_another(void **state)
{
    static const char *const clients[] = {"tc-node/10.28.0", "Docker-Client/28.2.2"};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
        AUTO_PLAY struct play play = {0};

        text_addf(&play.request, "GET /containers/json?filters= HTTP/1.1\r\nuser-agent: %s\r\n\r\n",
                  clients[i]);
        play_run(&play);
        assert_true(ends_with(play.response.data, i ? "}}]" : "\r\n\r\n[]"));
    }
}

static void a_refused_body_is_not_taken_for_a_request(void **state)
{
    AUTO_PLAY struct play play = {0};

    (void)state;
    add_request(&play, "PUT /containers/live/archive", "POST /auth HTTP/1.1\r\n\r\n");
    text_add(&play.request, "POST /build HTTP/1.1\r\nTransfer-Encoding: chunked\r\n"
                            "Expect: 100-continue\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\n\r\n");
    play_run(&play);
    assert_int_equal(play.passed.count, 2);
    assert_string_equal(play.passed.items[1], "POST /build abc");
    assert_non_null(strstr(play.response.data, "100 Continue"));
}

static void the_answer_to_a_head_keeps_the_connection(void **state)
{
    AUTO_PLAY struct play play = {0};

    (void)state;
    add_request(&play, "HEAD /containers/own/archive", "");
    add_request(&play, "POST /swarm/leave", "");
    text_add(&play.script, "HTTP/1.1 200 OK\r\n\r\n");
    play_run(&play);
    assert_non_null(strstr(play.response.data, "403"));
}

static void only_a_hijack_ends_the_judging(void **state)
{
    static const char *const scripts[] = {
        "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n",
        "HTTP/1.1 200 OK\r\n\r\n",
        "HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
        AUTO_PLAY struct play play = {0};

        text_add(&play.request,
                 "POST /exec/1/start HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n");
        add_request(&play, "POST /swarm/leave", "");
        text_addf(&play.script, "%s%s", scripts[i], i < 2 ? "output" : "");
        play_run(&play);
        assert_true(starts_with(play.response.data, play.script.data));
        assert_true(i < 2 || play.passed.count == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_need_the_jobs_own_object),
        cmocka_unit_test(the_engine_gets_the_id_that_was_judged),
        cmocka_unit_test(what_cannot_be_judged_is_refused),
        cmocka_unit_test(keys_count_in_any_case),
        cmocka_unit_test(a_mount_that_reworks_its_source_is_not_read_only),
        cmocka_unit_test(an_overlay_writes_to_its_upper_directory),
        cmocka_unit_test(a_container_is_told_where_it_has_the_socket),
        cmocka_unit_test(a_kept_tag_may_be_set_only_to_its_own_image),
        cmocka_unit_test(a_load_that_moves_a_kept_tag_never_arrives_whole),
        cmocka_unit_test(only_testcontainers_is_not_shown_the_reaper_of_another),
        cmocka_unit_test(a_refused_body_is_not_taken_for_a_request),
        cmocka_unit_test(the_answer_to_a_head_keeps_the_connection),
        cmocka_unit_test(only_a_hijack_ends_the_judging),
    };

    return cmocka_run_group_tests_name("relay", tests, NULL, NULL);
}
