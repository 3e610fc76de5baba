// Describes a kernel's parameters, so that a client can ask its user for the arguments.
#ifndef GRIDLENS_ROUTES_PARAMETERS_H
#define GRIDLENS_ROUTES_PARAMETERS_H

#include "http/request.h"

// Adds `parameters` to `kernel`. Their types come from the compile that a check uses, which is then kept for
// it. `name` is NULL if the source has one kernel.
bool parameters_describe(request *call, const char *source, const char *name, json_t *kernel);

#endif
