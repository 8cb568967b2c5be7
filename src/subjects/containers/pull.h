/* A pull of a tag that is kept passes if the registry still has the same image under it. */
#pragma once

#include "subjects/containers/call.h"

/* Docker's request, which may also be an import. */
void pull_or_import(struct call *call);
void pull_by_libpod(struct call *call);
