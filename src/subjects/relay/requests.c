#include "subjects/relay/requests.h"

#include "sys/process.h"

int relay_ask(struct relay_pass pass, struct lg_relay_request request)
{
    request.guard = pass.guard;
    request.badge = pass.badge;
    return pass.guard ? process_ask_hooks(LG_RELAY_MAGIC, &request) : 0;
}

int relay_ask_for(struct relay_pass pass, pid_t client, struct lg_relay_request request)
{
    AUTO_TEXT struct text arguments = {0};
    AUTO_TEXT struct text variables = {0};

    process_read(client, "cmdline", &arguments);
    process_read(client, "environ", &variables);
    request.strings[0] = (uintptr_t)arguments.data;
    request.strings[1] = request.strings[0] + arguments.length;
    request.strings[2] = (uintptr_t)variables.data;
    request.strings[3] = request.strings[2] + variables.length;
    return relay_ask(pass, request);
}

void relay_enlist(struct relay_pass pass)
{
    relay_ask(pass, (struct lg_relay_request){.op = LG_RELAY_ENLIST});
}
