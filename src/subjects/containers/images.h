/* Requests whose URL says which tags they set or remove. */
#pragma once

#include "subjects/containers/call.h"

/* A build, an import or a commit. */
void images_make(struct call *call);
void images_tag(struct call *call);
/* libpod's. With no tag named, it takes all. */
void images_untag(struct call *call);
void images_remove(struct call *call);
/* libpod's request for several at once. */
void images_remove_listed(struct call *call);
void images_prune(struct call *call);

/* The "label" of a request's filters, or NULL. The caller frees it. */
json_object *images_label_filter(const struct call *call);
