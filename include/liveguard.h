/*
 * liveguard.h: scopes inside a job that liveguard-bpf guards. No library and no root are needed.
 *
 *     struct liveguard_scope scope = {0};
 *
 *     liveguard_label(&scope, "tests/restart");
 *     liveguard_bind(&scope, "APP_SESSION_KEY", key);
 *     liveguard_enter(&scope);
 *     ... start threads and children, which inherit the scope ...
 *     denied = liveguard_denials();
 *     liveguard_leave(0);
 *
 * A scope belongs to the calling thread. A scope entered inside another adds to it. A function that
 * can fail returns a negative errno, -ENOSYS if no guard is active, and leaves errno as it was.
 */
#ifndef LIVEGUARD_H
#define LIVEGUARD_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LIVEGUARD_LABEL_MAX 255
#define LIVEGUARD_RULE_ID_MAX 63
#define LIVEGUARD_WAIVERS_MAX 16
#define LIVEGUARD_BINDINGS_MAX 32

/* For liveguard_leave(): what was started in the scope loses its waivers too. */
#define LIVEGUARD_REVOKE 4U

enum liveguard_state {
    LIVEGUARD_NONE,
    LIVEGUARD_AUDITING,
    LIVEGUARD_ENFORCING
};

enum liveguard_rule {
    LIVEGUARD_RULE_UNKNOWN,
    LIVEGUARD_RULE_FIXED,
    LIVEGUARD_RULE_WAIVABLE
};

/* Start from all zeros, and fill it with the functions below. */
struct liveguard_scope {
    char label[LIVEGUARD_LABEL_MAX + 1];
    uint64_t waivers[LIVEGUARD_WAIVERS_MAX];
    struct {
        uint64_t name;
        uint64_t value;
    } bindings[LIVEGUARD_BINDINGS_MAX];
    uint32_t flags;
};

/* Private from here to the next comment of this kind. */

enum {
    LIVEGUARD_OP_PING_ = 1,
    LIVEGUARD_OP_ENTER_,
    LIVEGUARD_OP_LEAVE_,
    LIVEGUARD_OP_DENIALS_,
    LIVEGUARD_OP_LAST_RULE_,
    LIVEGUARD_OP_KEEPS_,
    LIVEGUARD_OP_RULE_,
    LIVEGUARD_ISOLATE_ = 1,
    LIVEGUARD_ALLOW_ALL_ = 2,
    LIVEGUARD_MAGIC_ = 0x4c475244,
    LIVEGUARD_ANSWER_ = 2048
};

static inline uint64_t liveguard_hash_(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    while (*text)
        hash = (hash ^ (unsigned char)*text++) * UINT64_C(0x100000001b3);
    return hash;
}

#if defined(__linux__) && defined(__x86_64__) && !defined(__ILP32__)
#define LIVEGUARD_GETPID_ 39
#define LIVEGUARD_RT_SIGQUEUEINFO_ 129

static inline long liveguard_call_(long number, long first, const void *third)
{
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(0L), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}
#elif defined(__linux__) && defined(__aarch64__) && !defined(__ILP32__)
#define LIVEGUARD_GETPID_ 172
#define LIVEGUARD_RT_SIGQUEUEINFO_ 138

static inline long liveguard_call_(long number, long first, const void *third)
{
    long result;

    __asm__ volatile("mov x8, %1\n\tmov x0, %2\n\tmov x1, #0\n\tmov x2, %3\n\tsvc #0\n\tmov %0, x0"
                     : "=r"(result)
                     : "r"(number), "r"(first), "r"(third)
                     : "x0", "x1", "x2", "x8", "memory");
    return result;
}
#endif

/* The request is signal 0 to ourselves, which does nothing without a guard. */
static inline int liveguard_ask_(uint32_t op, uint32_t flags, uint64_t argument)
{
#ifdef LIVEGUARD_GETPID_
    const int32_t queued = -1;
    uint64_t request[2];
    struct {
        int32_t number, error, code, padding[3];
        const void *value;
        uint64_t rest[12];
    } info;
    long pid, result;

    request[0] = op | (uint64_t)flags << 32;
    request[1] = argument;
    memset(&info, 0, sizeof(info));
    info.error = LIVEGUARD_MAGIC_;
    info.code = queued;
    info.value = request;
    pid = liveguard_call_(LIVEGUARD_GETPID_, 0, NULL);
    result = liveguard_call_(LIVEGUARD_RT_SIGQUEUEINFO_, pid, &info);
    if (result <= -LIVEGUARD_ANSWER_)
        return (int)(-result - LIVEGUARD_ANSWER_);
    return result < 0 ? (int)result : -ENOSYS;
#else
    (void)op;
    (void)flags;
    (void)argument;
    return -ENOSYS;
#endif
}

static inline long liveguard_denials_high_(void)
{
    long top = liveguard_ask_(LIVEGUARD_OP_DENIALS_, 0, 2);
    long middle = liveguard_ask_(LIVEGUARD_OP_DENIALS_, 0, 1);

    if (top < 0 || middle < 0)
        return top < 0 ? top : middle;
    return top << 10 | middle;
}

static inline int liveguard_read_rule_(char *id)
{
    int length = 0, byte = 0;

    while (length < LIVEGUARD_RULE_ID_MAX &&
           (byte = liveguard_ask_(LIVEGUARD_OP_LAST_RULE_, 0, (uint64_t)length)) > 0)
        id[length++] = (char)byte;
    id[length] = '\0';
    return byte < 0 ? byte : length;
}

/* Public from here on. */

static inline enum liveguard_state liveguard_state(void)
{
    int state = liveguard_ask_(LIVEGUARD_OP_PING_, 0, 0);

    return state < 0 ? LIVEGUARD_NONE : (enum liveguard_state)state;
}

/* Events name this label. A longer one than LIVEGUARD_LABEL_MAX bytes is cut. */
static inline void liveguard_label(struct liveguard_scope *scope, const char *label)
{
    size_t length = strlen(label);

    if (length > LIVEGUARD_LABEL_MAX) {
        length = LIVEGUARD_LABEL_MAX;
        while (length > 0 && (label[length] & 0xc0) == 0x80)
            length--;
    }
    memcpy(scope->label, label, length);
    scope->label[length] = '\0';
}

/* The scope may then signal only what it started. */
static inline void liveguard_isolate(struct liveguard_scope *scope)
{
    scope->flags |= LIVEGUARD_ISOLATE_;
}

/* Waives a rule, or every waivable one for "all". -E2BIG past LIVEGUARD_WAIVERS_MAX. */
static inline int liveguard_allow(struct liveguard_scope *scope, const char *rule)
{
    uint64_t hash = liveguard_hash_(rule);
    size_t at = 0;

    if (strcmp(rule, "all") == 0) {
        scope->flags |= LIVEGUARD_ALLOW_ALL_;
        return 0;
    }
    while (at < LIVEGUARD_WAIVERS_MAX && scope->waivers[at] && scope->waivers[at] != hash)
        at++;
    if (at == LIVEGUARD_WAIVERS_MAX)
        return -E2BIG;
    scope->waivers[at] = hash;
    return 0;
}

/*
 * An exec in the scope may then carry this variable only with this value, empty or not at all. It
 * does not set the variable. -E2BIG past LIVEGUARD_BINDINGS_MAX.
 */
static inline int liveguard_bind(struct liveguard_scope *scope, const char *name, const char *value)
{
    uint64_t hash = liveguard_hash_(name);
    size_t at = 0;

    if (!*name || strchr(name, '='))
        return -EINVAL;
    while (at < LIVEGUARD_BINDINGS_MAX && scope->bindings[at].name &&
           scope->bindings[at].name != hash)
        at++;
    if (at == LIVEGUARD_BINDINGS_MAX)
        return -E2BIG;
    scope->bindings[at].name = hash;
    scope->bindings[at].value = liveguard_hash_(value);
    return 0;
}

/* -ELOOP past 16 nested scopes, -ENOSPC if the table is full. The guard holds regardless. */
static inline int liveguard_enter(const struct liveguard_scope *scope)
{
    /* The guard reads only memory that is paged in, as a fresh copy is. */
    struct liveguard_scope copy = *scope;

    return liveguard_ask_(LIVEGUARD_OP_ENTER_, copy.flags, (uintptr_t)&copy);
}

/* Returns to the scope around this one. -ENOENT unless this thread entered it. */
static inline int liveguard_leave(unsigned flags)
{
    return liveguard_ask_(LIVEGUARD_OP_LEAVE_, flags, 0);
}

/* The denials in this scope, with those of its threads, children and inner scopes. */
static inline long liveguard_denials(void)
{
    long before, low, after = liveguard_denials_high_();

    /* An answer holds ten bits, so read again if the lowest ten carried meanwhile. */
    do {
        before = after;
        low = liveguard_ask_(LIVEGUARD_OP_DENIALS_, 0, 0);
        after = liveguard_denials_high_();
        if (low < 0 || after < 0)
            return low < 0 ? low : after;
    } while (before != after);
    return after << 10 | low;
}

/* Returns an enum liveguard_rule. */
static inline int liveguard_rule(const char *rule)
{
    return liveguard_ask_(LIVEGUARD_OP_RULE_, 0, liveguard_hash_(rule));
}

/* Writes the rule id of the last such denial, or "", cut to fit `size`. Returns its length. */
static inline int liveguard_last_rule(char *id, size_t size)
{
    char whole[LIVEGUARD_RULE_ID_MAX + 1];
    int length, tries = 16;

    if (size == 0)
        return -EINVAL;
    /* Another reader in this scope can move the reading on to a newer id halfway. */
    do
        length = liveguard_read_rule_(whole);
    while (length > 0 && liveguard_rule(whole) == LIVEGUARD_RULE_UNKNOWN && --tries > 0);
    id[0] = '\0';
    if (length < 0)
        return length;
    if ((size_t)length >= size)
        length = (int)size - 1;
    memcpy(id, whole, (size_t)length);
    id[length] = '\0';
    return length;
}

/* Whether NAME=VALUE belongs in a child's environment: it is no session variable, or is bound. */
static inline int liveguard_keeps(const char *variable)
{
    const volatile char *byte = variable;

    while (*byte)
        byte++; /* pages it in */
    return liveguard_ask_(LIVEGUARD_OP_KEEPS_, 0, (uintptr_t)variable) != 0;
}

/* Copies those of `from` to `to`, which may be the same array, and returns their number. */
static inline size_t liveguard_filter_env(char **to, char *const *from)
{
    size_t count = 0;

    for (; from && *from; from++)
        if (liveguard_keeps(*from))
            to[count++] = *from;
    to[count] = NULL;
    return count;
}

#endif
