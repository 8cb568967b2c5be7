#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sys/mounts.h"

static const char mountinfo[] = "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                "21 20 0:21 / /srv/hidden rw - tmpfs tmpfs rw\n"
                                "22 20 0:22 / /srv rw - tmpfs tmpfs rw\n"
                                "23 20 0:23 / /tmp rw - tmpfs tmpfs rw\n"
                                "24 23 0:24 / /tmp rw - tmpfs tmpfs rw\n"
                                "25 24 259:3 /home/a\\134b /tmp/a\\040b rw - xfs /dev/x rw\n"
                                "26 20 0:26 / / rw - tmpfs tmpfs rw\n"
                                "27 20 0:27 / /a rw shared:1 - nfs4 [::1]:/srv/a\\040b rw\n"
                                "28 20 0:28 / /b rw - nfs host://srv//b/ rw\n"
                                "29 20 0:29 / /c rw - nfs4 host:/ rw\n"
                                "30 20 0:30 / /d rw - nfsd host:/srv rw\n"
                                "cut short\n";

static void test_finds_the_mount_that_a_walk_reaches(void **state)
{
    static const struct {
        const char *path;
        uint64_t id;
        const char *inner;
    } cases[] = {
        {"/", 20, "/"},
        {"/srvx/file", 20, "/srvx/file"},
        {"/srv/hidden/file", 22, "/hidden/file"},
        {"/tmp", 24, "/"},
        {"/tmp/a b/file", 25, "/home/a\\b/file"},
        {"/a/file", 27, "/srv/a b/file"},
        {"/b", 28, "/srv/b"},
        {"/c/file", 29, "/file"},
        {"/d/file", 30, "/file"},
    };
    AUTO_MOUNTS struct mounts mounts = {0};

    (void)state;
    mounts_parse(&mounts, mountinfo);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const struct mount *mount = mounts_find(&mounts, cases[i].path);
        AUTO_FREE char *inner = mount_inner_path(mount, cases[i].path);

        assert_int_equal(mount->id, cases[i].id);
        assert_string_equal(inner, cases[i].inner);
    }
    assert_int_equal(mounts_find(&mounts, "/tmp/a b")->device, 259 << 20 | 3);
}

static void test_a_chroot_shows_only_the_mounts_inside_it(void **state)
{
    AUTO_MOUNTS struct mounts mounts = {0};

    (void)state;
    mounts_parse(&mounts, "30 20 0:5 / /proc rw - proc proc rw\n");
    assert_null(mounts_find(&mounts, "/etc"));
    assert_non_null(mounts_find(&mounts, "/proc/1"));
}

static void test_the_first_mount_is_its_own_parent(void **state)
{
    AUTO_MOUNTS struct mounts mounts = {0};

    (void)state;
    mounts_parse(&mounts, "1 1 0:2 / / rw - rootfs rootfs rw\n");
    assert_non_null(mounts_find(&mounts, "/etc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_the_mount_that_a_walk_reaches),
        cmocka_unit_test(test_a_chroot_shows_only_the_mounts_inside_it),
        cmocka_unit_test(test_the_first_mount_is_its_own_parent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
