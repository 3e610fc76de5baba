// Sends the request with libcurl, and tries again while the server says that it is busy.
#ifndef GRIDLENS_CLI_TRANSFER_H
#define GRIDLENS_CLI_TRANSFER_H

#include "invocation.h"

// Starts zeroed. The caller frees the body.
typedef struct {
    long status;
    text_buffer body; // terminated; empty if the reply went to the output
} transfer_reply;

// With `is_streamed`, a reply of status 200 goes to the output as it arrives. Returns false, having reported
// it, if no whole reply came.
bool transfer_run(const invocation *asked, bool is_streamed, transfer_reply *reply);

#endif
