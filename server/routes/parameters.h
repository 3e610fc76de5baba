// Describes a kernel's parameters, so that a client can ask its user for the arguments.
#ifndef GRIDLENS_ROUTES_PARAMETERS_H
#define GRIDLENS_ROUTES_PARAMETERS_H

#include "http/request.h"

// Gives the caller a list, or else NULL with the request's fault set. The types come from the compile that a
// check uses, which is then kept for it. `name` is NULL if the source has one kernel.
json_t *parameters_describe(request *call, const char *source, const char *name);

#endif
