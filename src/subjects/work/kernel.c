#include "subjects/work/kernel.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "sys/process.h"

static unsigned ask(struct lg_keeper_request request)
{
    int answer = request.guard ? process_ask_hooks(LG_KEEPER_MAGIC, &request) : 0;

    return answer > LG_KEEPER_ANSWER ? answer - LG_KEEPER_ANSWER : 0;
}

unsigned kernel_ask(uint32_t guard, enum lg_keeper_op op, uint64_t place, uint32_t value)
{
    return ask((struct lg_keeper_request){place, guard, op, value, -1});
}

unsigned kernel_take_touch(uint32_t guard, uint64_t place, const char *file)
{
    AUTO_CLOSE int fd = file ? open(file, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;

    return ask((struct lg_keeper_request){place, guard, LG_KEEPER_TAKE, 0, fd});
}
