/*
 * Loads the programs, attaches none, and prints how near each comes to the verifier's limits. Fails
 * if one has less than two frames to spare, or a file hook less than a quarter of the stack.
 */
#include <bpf/bpf.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "casts.h"
#include "kernel/host.h"
#include "kernel/load.h"
#include "liveguard.skel.h"

#define STACK_MAX 512
#define FRAMES_MAX 8

struct code {
    const struct bpf_insn *instructions;
    size_t count;
    int granule; /* to which the verifier rounds a frame up */
};

struct need {
    int frames;
    int stack;
};

/* Where a call or a callback at `at` leads, or 0. */
static size_t callee_of(const struct code *code, size_t at)
{
    const struct bpf_insn *instruction = &code->instructions[at];
    bool calls =
        instruction->code == (BPF_JMP | BPF_CALL) && instruction->src_reg == BPF_PSEUDO_CALL;
    bool names =
        instruction->code == (BPF_LD | BPF_IMM | BPF_DW) && instruction->src_reg == BPF_PSEUDO_FUNC;

    return calls || names ? at + instruction->imm + 1 : 0;
}

static size_t end_of_function(const struct code *code, size_t start)
{
    size_t end = code->count;

    for (size_t at = 0; at < code->count; at++)
        if (callee_of(code, at) > start)
            end = MIN(end, callee_of(code, at));
    return end;
}

/* How far below the frame pointer an instruction reaches, or points. */
static int reach_of(const struct bpf_insn *instruction)
{
    int class = BPF_CLASS(instruction->code);

    if (class == BPF_LDX
            ? instruction->src_reg == BPF_REG_10
            : (class == BPF_ST || class == BPF_STX) && instruction->dst_reg == BPF_REG_10)
        return -instruction->off;
    if (instruction->code == (BPF_ALU64 | BPF_MOV | BPF_X) && instruction->src_reg == BPF_REG_10)
        return -instruction[1].imm;
    return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the verifier has let no chain pass eight calls */
static struct need need_of(const struct code *code, size_t start)
{
    struct need below = {0};
    int own = code->granule == 32; /* the older rounding gives even an empty frame one granule */

    for (size_t at = start, end = end_of_function(code, start); at < end; at++) {
        own = MAX(own, reach_of(&code->instructions[at]));
        if (callee_of(code, at)) {
            struct need callee = need_of(code, callee_of(code, at));

            below = (struct need){MAX(below.frames, callee.frames), MAX(below.stack, callee.stack)};
        }
    }
    return (struct need){below.frames + 1, below.stack + roundup(own, code->granule)};
}

static int print_program(const struct bpf_program *program, int granule)
{
    struct code code = {bpf_program__insns(program), bpf_program__insn_cnt(program), granule};
    struct bpf_prog_info info = {0};
    struct need need = need_of(&code, 0);
    int r = bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &(__u32){sizeof(info)});
    const char *name = bpf_program__name(program);
    bool is_file_hook = starts_with(name, "lg_inode_") || starts_with(name, "lg_file_");
    /* Linux 6.7 and 6.8 load every program, and round as 6.1 does. */
    bool is_tight =
        need_of(&(struct code){code.instructions, code.count, 32}, 0).stack > STACK_MAX ||
        need.frames > FRAMES_MAX - 2 || (is_file_hook && need.stack > STACK_MAX / 4 * 3);

    printf("%-28s %9u %6d %7d%s\n", name, info.verified_insns, need.stack, need.frames,
           is_tight ? "  too near" : "");
    return r | is_tight;
}

int main(void)
{
    CLEANUP(targets_free) struct targets targets = {.types = -1};
    struct liveguard_bpf *skeleton;
    struct bpf_program *program;
    struct utsname system;
    struct error error;
    int r = 0;

    if (!getenv("IN_GUEST") || uname(&system) < 0) {
        fputs("headroom loads BPF, so it runs only in a guest: use `make headroom`\n", stderr);
        return 2;
    }
    if (targets_init(&targets, host_may_have_bpf_lsm(), &error) < 0 ||
        load_open(&targets, 0, HOOKS_OF_ALL_RULES, &skeleton, &error) < 0)
        return error_print(&error, 1);
    if (liveguard_bpf__load(skeleton) < 0)
        return 1;
    printf("Linux %-22s %9s %6s %7s\n%-28s %9d %6d %7d\n", system.release, "verified", "stack",
           "frames", "the limit", 1000000, STACK_MAX, FRAMES_MAX);
    /* Since Linux 6.9, frames are rounded up to 16 bytes. */
    bpf_object__for_each_program(program, skeleton->obj)
        if (bpf_program__autoload(program))
            r |= print_program(program, strverscmp(system.release, "6.9") < 0 ? 32 : 16);
    liveguard_bpf__destroy(skeleton);
    return r != 0;
}
