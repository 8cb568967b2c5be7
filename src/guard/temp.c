#include "guard/temp.h"

#include "base/alloc.h"
#include "sys/errand.h"
#include "sys/temp.h"

static int remove_temp(void *context, struct text *reply, struct error *error)
{
    const struct spec *spec = context;
    AUTO_USER struct user user = {0};
    uint64_t bytes = 0;

    user_by_id(spec->uid, &user);
    user.gid = spec->gid;

    int r = user_become(&user, error);

    if (r == 0)
        r = temp_remove(spec->temp, &bytes, error);
    text_add_bytes(reply, &bytes, sizeof(bytes));
    return r;
}

static struct errand removal(const struct spec *spec)
{
    return (struct errand){remove_temp, (void *)spec, .apart = true, .outlives_us = true};
}

int guard_remove_temp(const struct spec *spec, uint64_t *bytes, struct error *error)
{
    return spec->temp && !spec->keep_temp
               ? errand_fetch(removal(spec), bytes, sizeof(*bytes), error)
               : 0;
}

int guard_remove_temp_later(struct enforcer *enforcer, const struct spec *spec, struct error *error)
{
    struct errand errand = removal(spec);

    if (!spec->temp || spec->keep_temp)
        return 0;

    int r = errand_start(&errand, error);

    if (r == 0)
        *ARRAY_PUSH(enforcer->awaited, enforcer->awaited_count) = errand.answer;
    return r;
}
