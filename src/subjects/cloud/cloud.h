/* Commands that destroy or publish. The profile has their patterns, as a command rule's. */
#pragma once

#include "subjects/subject.h"

extern const struct subject cloud_subject;
