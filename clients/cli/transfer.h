// Sends the request with libcurl, and tries again while the server says that it is busy.
#ifndef GRIDLENS_CLI_TRANSFER_H
#define GRIDLENS_CLI_TRANSFER_H

#include "invocation.h"

// Starts zeroed. The caller frees `text`.
typedef struct {
    long status;
    char *text; // terminated; empty if the reply went to the output
    size_t length;
} transfer_reply;

// With `is_streamed`, a reply of status 200 goes to the output as it arrives. Returns false, having reported
// it, if no whole reply came.
bool transfer_run(const invocation *asked, bool is_streamed, transfer_reply *reply);

#endif
