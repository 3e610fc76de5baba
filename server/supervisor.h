// Keeps a serving process behind the listening sockets. After a crash or a lasting CUDA error, only a new
// process can serve; connections wait in the sockets' backlog until it does.
#ifndef GRIDLENS_SUPERVISOR_H
#define GRIDLENS_SUPERVISOR_H

#include "http/sockets.h"

#include <signal.h>

// What a serving process knows of those before it.
typedef struct {
    unsigned restarts;
    bool had_gpu;
    char cause[96]; // of the latest restart, for the new process to log: the supervisor must not wait for a
                    // reader
} lineage;

typedef enum { REPORT_READY, REPORT_READY_WITH_GPU, REPORT_RETIRING } supervisor_report;

// SIGTERM, SIGINT and SIGHUP.
sigset_t supervisor_signals(void);

// Like fork, it returns in each new serving process, with true. In the supervisor it returns false with the
// exit status, after a stop or a first start that failed. Call it with the signals blocked, before any thread
// starts or CUDA is called.
bool supervisor_run(socket_list *listening, lineage *past, int *exit_status);

// From a serving process. Does nothing without a supervisor.
void supervisor_tell(supervisor_report report);

#endif
