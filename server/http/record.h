// What is kept of a request once it has ended, and its line in the log. None of it is free text from the
// client.
#ifndef GRIDLENS_HTTP_RECORD_H
#define GRIDLENS_HTTP_RECORD_H

#include "http/admit.h"

// The status of a request whose connection closed before a response began, as in nginx's logs.
enum { RECORD_UNANSWERED = 499 };

typedef enum { RECORD_LOG_ALL, RECORD_LOG_FAILED, RECORD_LOG_NONE } record_choice;

typedef struct {
    const request *call;
    const request_head *head;
    const char *address, *backend; // the second is NULL if the job was never placed
    unsigned status;
    bool is_cut_short;       // the response began and did not end
    uint64_t received, sent; // bytes of the bodies
    double ms;
} request_record;

// Call it once in each serving process, before its first request.
bool record_start(record_choice logged);

// Takes the client's ID if it is plain and short enough, or else makes one. `offered` may be NULL.
void record_choose_id(char id[REQUEST_ID_BYTES], const char *offered);

void record_log(const request_record *ended);

#endif
