/* A hook's arguments are found wherever a kernel puts them, or the hook is named in a refusal. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"
#include "kernel/arguments.h"

/* Each is "TYPE NAME". A type is int, u64, range (two words by value) or a struct pointed at. */
#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

static int add_type(struct btf *btf, const char *declaration)
{
    AUTO_FREE char *type = xstrndup(declaration, strcspn(declaration, " "));

    if (same_string(type, "int"))
        return btf__add_int(btf, type, 4, BTF_INT_SIGNED);
    if (same_string(type, "u64"))
        return btf__add_typedef(btf, type, btf__add_int(btf, "unsigned long", 8, 0));
    if (same_string(type, "range"))
        return btf__add_struct(btf, type, 16);
    return btf__add_ptr(btf, btf__add_const(btf, btf__add_struct(btf, type, 64)));
}

static void declare(struct btf *btf, const char **arguments)
{
    int slots[4], count = 0;

    for (; arguments[count]; count++) {
        int type = add_type(btf, arguments[count]), word = add_type(btf, "u64");
        AUTO_FREE char *name = xasprintf("word%d", count);

        slots[count] = btf__add_union(btf, NULL, 8);
        btf__add_field(btf, strchr(arguments[count], ' ') + 1, type, 0, 0);
        btf__add_field(btf, name, word, 0, 0);
    }
    btf__add_struct(btf, "lg_hook_arguments", count * 8);
    for (int i = 0; i < count; i++)
        btf__add_field(btf, NULL, slots[i], i * 64, 0);
}

static int add_hook(struct btf *btf, const char **arguments)
{
    int types[8], count = 0;

    for (; arguments[count]; count++)
        types[count] = add_type(btf, arguments[count]);

    int prototype = btf__add_func_proto(btf, 0);

    for (int i = 0; i < count; i++)
        btf__add_func_param(btf, strchr(arguments[i], ' ') + 1, types[i]);
    return btf__add_func(btf, "bpf_lsm_hook", BTF_FUNC_GLOBAL, prototype);
}

/* `expected` is a digit for each wanted argument's word, or the refusal. */
static void expect(const char **wanted, const char **offered, const char *expected)
{
    struct btf *ours = btf__new_empty(), *kernel = btf__new_empty(), *extract = btf__new_empty();
    struct error error;
    char words[8] = "";

    declare(ours, wanted);

    int r = arguments_place(ours, "lg_hook", kernel, add_hook(kernel, offered), extract, &error);
    const struct btf_type *placed =
        btf__type_by_id(extract, btf__find_by_name(extract, "lg_hook_arguments"));

    for (int i = 0; i < btf_vlen(placed); i++)
        words[i] = (char)('0' + btf_member_bit_offset(placed, i) / 64);
    assert_string_equal(r == -ENOEXEC ? error.text : words, expected);
    btf__free(ours);
    btf__free(kernel);
    btf__free(extract);
}

static void test_an_idmap_in_front_moves_the_rest(void **state)
{
    const char **link = LIST("dentry old_dentry", "dentry new_dentry");

    (void)state;
    expect(LIST("dentry dentry"), LIST("inode dir", "dentry dentry", "int mode"), "1");
    expect(LIST("dentry dentry"), LIST("mnt_idmap idmap", "inode dir", "dentry dentry"), "2");
    expect(link, LIST("dentry old_dentry", "inode dir", "dentry new_dentry"), "02");
    expect(link, LIST("mnt_idmap idmap", "dentry old_dentry", "inode dir", "dentry new_dentry"),
           "13");
}

static void test_other_changes_that_need_no_release(void **state)
{
    (void)state;
    expect(LIST("dentry dentry"), LIST("inode dir", "dentry renamed"), "1");
    expect(LIST("dentry dentry"), LIST("dentry parent", "dentry dentry"), "1");
    expect(LIST("dentry old", "dentry new"), LIST("dentry new", "dentry old"), "10");
    expect(LIST("int flags"), LIST("file file", "u64 wider"), "1");
    expect(LIST("file file"), LIST("range by_value", "file file"), "2");
}

static void test_refusals_name_the_hook(void **state)
{
    (void)state;
    expect(LIST("dentry dentry"), LIST("path dentry"),
           "this kernel's hook bpf_lsm_hook has no argument for \"dentry\" (a dentry pointer).");
    expect(LIST("dentry old", "dentry new"), LIST("dentry old", "path new"),
           "this kernel's hook bpf_lsm_hook has no argument for \"new\" (a dentry pointer).");
    expect(LIST("int signal"), LIST("int one", "int other"),
           "this kernel's hook bpf_lsm_hook has several arguments that could stand for \"signal\" "
           "(a number).");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_idmap_in_front_moves_the_rest),
        cmocka_unit_test(test_other_changes_that_need_no_release),
        cmocka_unit_test(test_refusals_name_the_hook),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
