// One compile with NVRTC, from the request to the reply.
#ifndef GRIDLENS_COMPILER_COMPILE_H
#define GRIDLENS_COMPILER_COMPILE_H

#include "compiler/headers.h"
#include "compiler/protocol.h"

#include <stdbool.h>

// Has NVRTC load and set up all that it needs, which it cannot do once it is confined.
bool compile_warm_up(const header_set *headers);

// Confines the process and answers the request on a socket. The exit status is COMPILE_DONE if it replied,
// and otherwise the status to reply with.
_Noreturn void compile_serve(const header_set *headers, int connection);

#endif
