/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_SERVICES(RULE)                                                                 \
    RULE(SERVICE_CONTROL, "service-control", true, RULE_UNUSED,                                    \
         "this would change the host's services or power state. Mock the call, or put a script "   \
         "of that name first on PATH. To let it happen: --allow service-control")                  \
    RULE(DEPUTY, "deputy", true, RULE_UNUSED,                                                      \
         "this server runs outside the job and would act for it. Start a server of the test's "    \
         "own, on another socket. To let it happen: --allow deputy")                               \
    RULE(KEYRING, "keyring", true, RULE_UNUSED,                                                    \
         "this would change a keyring or an agent that runs outside the job. Start one of the "    \
         "test's own, with ssh-agent, dbus-run-session or a temporary GNUPGHOME")
