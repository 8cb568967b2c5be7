/* An image has no owner. A tag is kept in place while a container outside the job uses it. */
#pragma once

#include "subjects/containers/call.h"

/* One spelling for a tag, whichever engine or client wrote it. */
char *tag_normal(const char *reference);
/* An image's id without "sha256:". */
const char *tag_bare_id(const char *id);

/* Maps each tag that is kept, in its normal spelling, to the bare id of its image. */
json_object *tags_kept(struct call *call);
/* Objects if the tag is kept. `images` is any text that holds the ids it would get, or "". */
void tags_judge_move(struct call *call, json_object *kept, const char *reference,
                     const char *images);
/* The same for the name of a BuildKit exporter, which is a list with commas. */
void tags_judge_export(struct call *call, json_object *kept, const char *exporter,
                       const char *names);
