/* An image has no owner. A tag is kept in place while a container outside the job uses it. */
#pragma once

#include "containers/call.h"

/* Any request whose query names the tags that it will set. */
void images_tag(struct call *call);
void images_remove(struct call *call);
/* libpod's request for several at once. */
void images_remove_listed(struct call *call);
void images_prune(struct call *call);

/* The "label" of a request's filters, or NULL. The caller frees it. */
json_object *images_label_filter(const struct call *call);
