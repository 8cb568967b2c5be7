/*
 * The input is a job's calls in a work tree. No older file may come to count as the job's, a name
 * that it is the first to use is its own, and spare copies of the hooks change no origin.
 */
#include <stdint.h>

#include "model/work_tree.h"

enum {
    ALONE,
    WITH_COPIES,
    CALL_BYTES = 3,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool used[NAMES] = {[OLD] = true, [OLD_DIRECTORY] = true, [OLD_INNER] = true};

    work_tree_reset(ALONE, 1);
    work_tree_reset(WITH_COPIES, 4);
    for (; size >= CALL_BYTES; data += CALL_BYTES, size -= CALL_BYTES) {
        struct call call = {data[0] / 2 % LG_OP_MOVE_TO, data[1] % NAMES, data[2] % NAMES,
                            data[0] % 2};

        if (!make_call(ALONE, call) || !make_call(WITH_COPIES, call))
            continue;
        for (int name = 1; name < NAMES; name++) {
            enum entry_kind kind = work_trees[ALONE].entries[name];

            if (kind == ABSENT)
                continue;

            bool is_own = is_the_jobs(ALONE, name);

            if (kind == OLD_FILE && is_own)
                abort();
            if (name == call.name && !used[name] && !is_own)
                abort();
            if (is_own != is_the_jobs(WITH_COPIES, name))
                abort();
            used[name] = true;
        }
    }
    return 0;
}
