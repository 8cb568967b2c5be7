/*
 * signal_via HOW TARGET SIGNAL [TIMES]: sends a signal in one of the ways that there are, and says
 * how the last call went. The TARGET "child" is a new process, in a group of its own.
 */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct shot {
    pid_t pid;
    int signal;
    int error;
};

static void *kill_from_thread(void *argument)
{
    struct shot *shot = argument;

    shot->error = kill(shot->pid, shot->signal) < 0 ? errno : 0;
    return NULL;
}

static long signal_by(const char *how, pid_t pid, int signal)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};
    struct shot shot = {pid, signal, EINVAL};
    pthread_t thread;

    if (strcmp(how, "kill") == 0)
        return kill(pid, signal);
    if (strcmp(how, "killpg") == 0)
        return killpg(pid, signal);
    if (strcmp(how, "tkill") == 0)
        return syscall(SYS_tkill, pid, signal);
    if (strcmp(how, "tgkill") == 0)
        return syscall(SYS_tgkill, pid, pid, signal);
    if (strcmp(how, "sigqueue") == 0)
        return sigqueue(pid, signal, (union sigval){0});
    if (strcmp(how, "tgsigqueue") == 0)
        return syscall(SYS_rt_tgsigqueueinfo, pid, pid, signal, &info);
    if (strcmp(how, "pidfd") == 0)
        return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, pid, 0), signal, NULL, 0);
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, kill_from_thread, &shot) == 0)
        pthread_join(thread, NULL);
    errno = shot.error;
    return errno ? -1 : 0;
}

static pid_t start_child(void)
{
    pid_t child = fork();

    if (child == 0)
        _exit(pause());
    if (child < 0)
        exit(EXIT_FAILURE);
    setpgid(child, child);
    return child;
}

static int signal_via_main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;

    int is_child = strcmp(argv[2], "child") == 0;
    pid_t pid = is_child ? start_child() : (pid_t)strtol(argv[2], NULL, 10);
    int signal = (int)strtol(argv[3], NULL, 10);
    int error = 0, status;

    for (long times = argc > 4 ? strtol(argv[4], NULL, 10) : 1; times > 0; times--)
        error = signal_by(argv[1], pid, signal) < 0 ? errno : 0;
    if (error)
        puts(error == EPERM || error == EACCES ? "refused" : strerror(error));
    else if (is_child && wait(&status) == pid)
        printf("ended by %d\n", WTERMSIG(status));
    else
        puts("sent");
    return 0;
}
