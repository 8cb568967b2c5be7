#include "subjects/databases/peers.h"

#include <pthread.h>
#include <sys/param.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct session *first;

void peers_add(struct session *session)
{
    pthread_mutex_lock(&lock);
    session->next = first;
    first = session;
    pthread_mutex_unlock(&lock);
}

void peers_remove(struct session *session)
{
    pthread_mutex_lock(&lock);
    for (struct session **at = &first; *at; at = &(*at)->next)
        if (*at == session) {
            *at = session->next;
            break;
        }
    pthread_mutex_unlock(&lock);
}

void peers_set_number(struct session *session, int64_t number)
{
    pthread_mutex_lock(&lock);
    session->number = number;
    pthread_mutex_unlock(&lock);
}

struct peers peers_of(const struct session *session)
{
    struct peers peers = {INT64_MAX, INT64_MAX, 0};

    pthread_mutex_lock(&lock);
    for (const struct session *at = first; at; at = at->next)
        if (at->protocol == session->protocol) {
            peers.first_began = MIN(peers.first_began, at->began);
            peers.lowest_number =
                at->number ? MIN(peers.lowest_number, at->number) : peers.lowest_number;
            peers.count++;
        }
    pthread_mutex_unlock(&lock);
    return peers;
}
