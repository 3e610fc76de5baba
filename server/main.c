// Reads the flags and opens the sockets, then becomes the supervisor or the serving process.
#include "http/tokens.h"
#include "serve.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static int status_of(bool ok) {
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Gives the exit status, in the supervisor and in each serving process.
static int run(const options *chosen, const tls_identity *identity) {
    socket_list listening;
    lineage past = {0};
    int status = EXIT_FAILURE;
    if (sockets_open(&listening, chosen->listen, chosen->tokens != NULL, chosen->tls_key != NULL)) {
        if (!chosen->restarts)
            status = status_of(serve(chosen, &listening, identity, &past));
        else if (supervisor_run(&listening, &past, &status))
            return status_of(serve(chosen, &listening, identity, &past));
    }
    sockets_remove(&listening);
    return status;
}

int main(int argc, char **argv) {
    options chosen;
    options_outcome outcome = options_read(argc, argv, &chosen);
    if (outcome != OPTIONS_RUN)
        return outcome == OPTIONS_DONE ? EXIT_SUCCESS : EXIT_USAGE;
    if (chosen.new_user)
        return status_of(tokens_add(chosen.tokens, chosen.new_user));

    sigset_t signals = supervisor_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    tls_identity identity = {0}; // read once, so that no restart depends on its files
    bool ok = (!chosen.tokens || tokens_open_copy()) &&
              (!chosen.tls_key || tls_load(&identity, chosen.tls_certificate, chosen.tls_key));
    int status = ok ? run(&chosen, &identity) : EXIT_FAILURE;
    tls_free(&identity);
    return status;
}
