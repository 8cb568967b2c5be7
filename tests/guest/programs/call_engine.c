/* call_engine METHOD PATH: asks the enforcer that DOCKER_HOST names, and prints its answer's start.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *host = getenv("DOCKER_HOST");
    int enforcer = socket(AF_UNIX, SOCK_STREAM, 0);
    char answer[32] = "";

    if (argc != 3 || !host || sscanf(host, "unix://%107s", address.sun_path) != 1)
        return 2;
    if (connect(enforcer, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        dprintf(enforcer, "%s %s HTTP/1.0\r\n\r\n", argv[1], argv[2]) < 0 ||
        read(enforcer, answer, sizeof(answer) - 1) < 0) {
        perror(host);
        return 1;
    }
    puts(answer);
    return 0;
}
