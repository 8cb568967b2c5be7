/* Echoes each byte, to show that it lives. With --hold, signals stay pending instead of acting. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    sigset_t all;
    char byte;

    sigfillset(&all);
    if (argc > 1 && strcmp(argv[1], "--hold") == 0)
        sigprocmask(SIG_BLOCK, &all, NULL);
    while (read(STDIN_FILENO, &byte, 1) == 1)
        if (write(STDOUT_FILENO, &byte, 1) != 1)
            return 1;
    return 0;
}
