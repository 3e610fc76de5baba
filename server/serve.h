// The serving process: starts its parts, serves until a signal or a fault, drains, and stops them again.
#ifndef GRIDLENS_SERVE_H
#define GRIDLENS_SERVE_H

#include "http/tls.h"
#include "options.h"
#include "supervisor.h"

// Call it with the supervisor's signals blocked. False if it could not start, or gave up after a fault.
bool serve(const options *chosen, socket_list *listening, const tls_identity *identity, const lineage *past);

#endif
