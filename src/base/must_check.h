#pragma once

/* Marks each function that can fail, so that dropping one does not compile. */
#define MUST_CHECK __attribute__((warn_unused_result))
