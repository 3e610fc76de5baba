// Reads the flags and opens the sockets, then becomes the supervisor or the serving process.
#include "http/tokens.h"
#include "serve.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static int status_of(bool ok) {
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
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
    socket_list listening;
    lineage past = {0};
    int status = EXIT_FAILURE;
    if (sockets_open(&listening, chosen.listen, chosen.tokens != NULL, chosen.tls_key != NULL)) {
        if (!chosen.restarts)
            status = status_of(serve(&chosen, &listening, &past));
        else if (supervisor_run(&listening, &past, &status))
            return status_of(serve(&chosen, &listening, &past));
    }
    sockets_remove(&listening);
    return status;
}
