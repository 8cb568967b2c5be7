#include "events/merge.h"

#include "base/alloc.h"
#include "base/error.h"
#include "events/filter.h"

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        log_reader_free(&merge->sources[i].reader);
        json_cleanup(&merge->sources[i].head);
    }
    free(merge->sources);
    json_cleanup(&merge->names);
}

static void read_head(struct merge_source *source)
{
    for (const char *line; !source->head && (line = log_reader_next(&source->reader));) {
        source->head = json_tokener_parse(line);
        if (json_object_is_type(source->head, json_type_object))
            continue;
        json_cleanup(&source->head);
        if (*line)
            notice("skipping a damaged line in the log of %s", source->reader.name);
    }
    source->time = event_time(source->head);
}

void merge_refresh(struct merge *merge, const struct strlist *names)
{
    strlist_for_each(name, names)
        if (json_tally(&merge->names, name) == 1)
            ARRAY_PUSH(merge->sources, merge->count)->reader =
                log_reader_at(name, (struct log_position){0});
    array_for_each(source, merge->sources, merge->count)
        read_head(source);
}

json_object *merge_next(struct merge *merge)
{
    struct merge_source *earliest = NULL;

    array_for_each(source, merge->sources, merge->count)
        if (source->head && (!earliest || source->time < earliest->time))
            earliest = source;
    if (!earliest)
        return NULL;

    json_object *event = TAKE(earliest->head);

    read_head(earliest);
    return event;
}
