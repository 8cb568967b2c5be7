/* The built-in rules, for the kernel and the loader. A policy's own are numbered after them. */
#pragma once

/*
 * Name, id, whether it is waivable, its state before any profile, and its advice. Pinned guards
 * hold these numbers, so a new rule goes at the end.
 */
#define LG_RULES(RULE)                                                                             \
    RULE(SIGNAL_OUTSIDE, "signal-outside", true, RULE_ON,                                          \
         "the target is not part of this job. Mock the call, or signal a child of the test.")      \
    RULE(SIGNAL_PROTECTED, "signal-protected", false, RULE_ON,                                     \
         "the target is a protected process. Mock the call, or signal a child of the test.")       \
    RULE(SIGNAL_BROADCAST, "signal-broadcast", false, RULE_ON,                                     \
         "kill(-1) signals every process that it can. Look for a PID that is -1, or a process "    \
         "group that is 1.")                                                                       \
    RULE(SIGNAL_SIBLING, "signal-sibling", true, RULE_ON,                                          \
         "this isolated scope did not start the target. Signal only its own children.")            \
    RULE(SERVICE_CONTROL, "service-control", true, RULE_UNUSED,                                    \
         "this would change the host's services or power state. Mock the call, or put a script "   \
         "of that name first on PATH. To let it happen: --allow service-control")                  \
    RULE(DEPUTY, "deputy", true, RULE_UNUSED,                                                      \
         "this server runs outside the job and would act for it. Start a server of the test's "    \
         "own, on another socket. To let it happen: --allow deputy")                               \
    RULE(CGROUP_CONTROL, "cgroup-control", true, RULE_UNUSED,                                      \
         "the job may change only the cgroups below its own. Make one there for the test. To "     \
         "let it happen: --allow cgroup-control")                                                  \
    RULE(CHECKOUT, "checkout", true, RULE_UNUSED,                                                  \
         "this would change a protected checkout. Run git in a temporary repository, and mind "    \
         "the current directory and GIT_DIR. To let it happen: --no-checkout")                     \
    RULE(PATH, "path", true, RULE_UNUSED,                                                          \
         "this path is read-only to the job. Point the test at a temporary directory, or take "    \
         "the path out of protect.paths. To let it happen: --allow path")                          \
    RULE(SESSION_ENV, "session-env", true, RULE_ON,                                                \
         "this variable holds another session's value. Unset it for the child, or bind it with "   \
         "--bind.")                                                                                \
    RULE(PIDS_MAX, "pids-max", false, RULE_ON,                                                     \
         "the job has reached its limit of processes and threads. Look for a leak, or raise "      \
         "--pids-max.")                                                                            \
    RULE(WRITE_OUTSIDE, "write-outside", true, RULE_UNUSED,                                        \
         "tests may write in the checkout, temporary directories and caches")                      \
    RULE(UNCOMMITTED, "uncommitted", true, RULE_UNUSED,                                            \
         "this file holds work that git does not have. Commit or ignore it, let the test work on " \
         "a copy")                                                                                 \
    RULE(LIVE_SOCKET, "live-socket", true, RULE_UNUSED,                                            \
         "a process outside the job listens on this socket. Give the test a path of its own")      \
    RULE(LIVE_SERVICE, "live-service", true, RULE_UNUSED,                                          \
         "this server runs outside the job. Let the test start its own")                           \
    RULE(REMOTE, "remote", true, RULE_UNUSED, "this is another machine. Mock the call")            \
    RULE(DATABASE, "database", true, RULE_UNUSED,                                                  \
         "this is no test database. Use one with \"test\" in its name")                            \
    RULE(CONTAINER, "container", true, RULE_UNUSED, "the job did not make it")                     \
    RULE(IRREVERSIBLE, "irreversible", true, RULE_UNUSED,                                          \
         "this could destroy uncommitted work or history, so git was stopped, and has changed "    \
         "nothing. Do not try another way to the same end. Use `git switch` to change branch, "    \
         "`git stash -u` to set changes aside, `git revert` to undo a commit, or a new branch to " \
         "push to. `liveguard-bpf git` runs a checkout, reset, restore, clean or abort that "      \
         "would lose nothing. If none will do, ask the user to run the command.")                  \
    RULE(KEYRING, "keyring", true, RULE_UNUSED,                                                    \
         "this would change a keyring or an agent that runs outside the job. Start one of the "    \
         "test's own, with ssh-agent, dbus-run-session or a temporary GNUPGHOME")

#define LG_RULE_NUMBER(name, ...) LG_RULE_##name,

enum lg_rule {
    LG_RULES(LG_RULE_NUMBER) LG_BUILTIN_RULES,
};

/* A policy of the first release may have given its own rule the id of any after these. */
#define LG_FIRST_RULES (LG_RULE_PIDS_MAX + 1)

#define LG_RULE_ID_MAX 63
#define LG_RULES_MAX 30000
