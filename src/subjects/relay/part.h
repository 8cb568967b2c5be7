/* What a subject gives the relay to serve its kind of server, and what its worker gets. */
#pragma once

#include "spec/spec.h"
#include "subjects/relay/requests.h"
#include "sys/user.h"

struct relay {
    const struct spec *spec;
    struct relay_pass pass;
    int ending;     /* readable once no more clients are to be taken */
    int amendments; /* that `spec` holds */
};

/* A function that returns an int gives 1 if the job needs the part, 0 if not, or a failure. */
struct relay_part {
    const char *name;    /* of its worker */
    const char *servers; /* for messages */
    /* In the caller, before and after the relay has started. */
    int (*prepare)(struct spec *spec, const struct user *user, struct error *error);
    int (*announce)(struct spec *spec, bool is_open, struct strlist *variables,
                    struct error *error);
    /* In the relay, as the job's user. The marks that `open` adds go into the guard. */
    int (*open)(struct spec *spec, const struct user *user);
    void (*serve)(struct relay *relay);
    void (*close)(const struct spec *spec);
};
