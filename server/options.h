// The daemon's flags. Each is also an environment variable, and the flag wins.
#ifndef GRIDLENS_OPTIONS_H
#define GRIDLENS_OPTIONS_H

#include "engine/backends.h"

typedef struct {
    const char *listen, *allowed_origins, *tokens, *new_user, *tls_certificate, *tls_key;
    device_list devices;
    uint64_t contexts, threads, timeout_s, least_rate, drain_s;
    int restarts;    // or else there is no supervisor
    int request_log; // a record_choice
} options;

typedef enum { OPTIONS_RUN, OPTIONS_DONE, OPTIONS_BAD } options_outcome;

// Also sets the limits. Prints the help, the version or the mistake itself.
options_outcome options_read(int argc, char **argv, options *chosen);

#endif
