// A progress bar on standard error, for transfers that take more than a moment.
#ifndef GRIDLENS_CLI_PROGRESS_H
#define GRIDLENS_CLI_PROGRESS_H

#include <curl/curl.h>
#include <stdbool.h>

// Starts zeroed but for `handle`.
typedef struct {
    CURL *handle;
    curl_off_t drawn_at; // microseconds into the transfer, or 0 if nothing is drawn
    bool is_ended;
} progress;

// Does nothing unless standard error is a terminal.
void progress_attach(progress *bar);

// Erases the bar for the rest of the transfer.
void progress_end(progress *bar);

#endif
