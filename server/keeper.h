// The thread that opens the backends while the server already answers probes, and then watches the GPUs.
#ifndef GRIDLENS_KEEPER_H
#define GRIDLENS_KEEPER_H

#include "options.h"
#include "supervisor.h"

// The arguments must outlive it.
bool keeper_start(const options *chosen, const socket_list *listening, const lineage *past);

// Waits for the opening, if that is still under way. False if it failed.
bool keeper_stop(void);

#endif
