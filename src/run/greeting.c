#include "run/greeting.h"

#include <string.h>
#include <sys/un.h>

#include "kernel/load.h"
#include "policy/setting.h"
#include "run/channel.h"
#include "spec/hashes.h"
#include "sys/own_files.h"

struct greeting {
    uint64_t build;
    int64_t pid;
};

/* It changes with the programs, the release, and the settings that a spec has. */
static uint64_t build_identity(void)
{
    uint64_t identity = lg_name_step(load_identity(), hash_whole_name(LG_VERSION));

    for_each_setting(setting) identity = lg_name_step(identity, hash_whole_name(setting->name));
    return identity;
}

int greeting_send(struct error *error)
{
    AUTO_CLOSE int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {AF_UNIX, SERVICE_SOCKET};
    AUTO_TEXT struct text answer = {0};

    if (connect(channel, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        channel_peer(channel).uid != 0)
        return error_set(error, ENOENT,
                         "After `sudo liveguard-bpf setup`, your own jobs need no sudo.");
    channel_send(channel, MESSAGE_GREETING, &(struct greeting){build_identity(), getpid()},
                 sizeof(struct greeting));

    int type = channel_receive(channel, &answer);

    if (type == MESSAGE_ANSWER)
        return take_fd(&channel);
    if (type == MESSAGE_FAILED || type == MESSAGE_STALE)
        return error_set(error, type == MESSAGE_STALE ? EPROTO : EACCES, "%s", answer.data);
    return error_set(error, EPROTO,
                     "The service gave no answer; see `systemctl status liveguard-bpf`.");
}

int greeting_take(int channel, struct ucred peer, struct error *error)
{
    AUTO_TEXT struct text body = {0};
    struct greeting greeting = {0};

    if (channel_receive_at_most(channel, sizeof(greeting), &body) == MESSAGE_GREETING)
        memcpy(&greeting, body.data, body.length);
    if (greeting.build != build_identity())
        return error_set(error, ESTALE,
                         "The service is of another build. `sudo liveguard-bpf setup` replaces it "
                         "with this one.");
    if (greeting.pid != peer.pid)
        return error_set(error, EXDEV, "The service takes no caller in a PID namespace.");
    return 0;
}
