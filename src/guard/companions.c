#include "guard/companions.h"

#include <sys/socket.h>

int companions_start(struct companions *companions, struct spec *spec, const struct user *user,
                     struct strlist *variables, struct error *error)
{
    for_each_subject(subject)
    {
        int gate = -1;
        int r = subject->start_companion
                    ? subject->start_companion(spec, user, &gate, variables, error)
                    : 0;

        if (gate >= 0)
            companions->gates[companions->count++] = gate;
        if (r < 0)
            return r;
    }
    return 0;
}

void companions_release(const struct companions *companions, __u32 guard)
{
    for (size_t i = 0; i < companions->count; i++)
        send(companions->gates[i], &guard, sizeof(guard), MSG_NOSIGNAL);
}

void companions_free(struct companions *companions)
{
    while (companions->count)
        cleanup_close(&companions->gates[--companions->count]);
}
