// Matches a request's `args` to a kernel's parameters.
#ifndef GRIDLENS_ROUTES_ARGUMENTS_H
#define GRIDLENS_ROUTES_ARGUMENTS_H

#include "engine/code/subject.h"

#include <jansson.h>

// Sets the loaded subject's shape, numbers and buffers, or refuses through its memory. `list` may be NULL.
void arguments_bind(subject *about, json_t *list);

#endif
