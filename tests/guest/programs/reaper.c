/*
 * Stands in for Testcontainers' reaper, in its container: takes a label filter on port 8080, and
 * when that connection ends, removes what bears the label through the mounted socket.
 */
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

static char answer[1 << 20];

/* Prints the status line of the answer. */
static void call(const char *method, const char *path, const char *label)
{
    struct sockaddr_un address = {AF_UNIX, "/var/run/docker.sock"};
    int enforcer = socket(AF_UNIX, SOCK_STREAM, 0);
    size_t length = 0;

    if (connect(enforcer, (struct sockaddr *)&address, sizeof(address)) < 0)
        _exit(1);
    dprintf(enforcer, "%s %s&filters=%%7B%%22label%%22:[%%22%s%%22]%%7D HTTP/1.0\r\n\r\n", method,
            path, label);
    for (ssize_t got; (got = read(enforcer, answer + length, sizeof(answer) - 1 - length)) > 0;)
        length += got;
    answer[length] = '\0';
    close(enforcer);
    dprintf(STDOUT_FILENO, "%s %.*s\n", method, (int)strcspn(answer, "\r"), answer);
}

/* `key` is the start of the field that names an object in the list. */
static void remove_listed(const char *list, const char *key, const char *options, const char *label)
{
    static char objects[sizeof(answer)];
    char own_id[65] = "", path[256];

    gethostname(own_id, sizeof(own_id) - 1);
    call("GET", list, label);
    memcpy(objects, answer, sizeof(answer));
    for (const char *name = objects; (name = strstr(name, key));) {
        name += strlen(key);
        snprintf(path, sizeof(path), "%.*s/%.*s?%s", (int)strcspn(list + 1, "/?") + 1, list,
                 (int)strcspn(name, "\""), name, options);
        if (strncmp(name, own_id, strlen(own_id)) != 0)
            call("DELETE", path, label);
    }
}

/* Ryuk 0.11 removes all four kinds one by one. Ryuk 0.5 prunes all but the containers. */
static void reap(const char *label)
{
    remove_listed("/containers/json?all=1", "\"Id\":\"", "force=1&v=1", label);
    remove_listed("/networks?", "\"Id\":\"", "", label);
    remove_listed("/volumes?", "\"Name\":\"", "force=1", label);
    remove_listed("/images/json?", "\"Id\":\"", "", label);
    call("POST", "/networks/prune?", label);
    call("POST", "/volumes/prune?", label);
    call("POST", "/images/prune?", label);
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8080)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    char label[256] = "";

    if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(listener, 8) < 0)
        return 1;
    dprintf(STDOUT_FILENO, "Started\n");
    while (!*label) {
        FILE *client = fdopen(accept(listener, NULL, NULL), "r");

        if (!client)
            return 1;
        while (fscanf(client, " label=%255s", label) == 1)
            dprintf(fileno(client), "ACK\n");
        fclose(client);
    }
    reap(label);
    dprintf(STDOUT_FILENO, "Done\n");
    return pause();
}
