// A request and its route: all that the HTTP layer and an endpoint know of each other.
#ifndef GRIDLENS_HTTP_REQUEST_H
#define GRIDLENS_HTTP_REQUEST_H

#include "engine/loader.h"
#include "engine/stream.h"
#include "json/body.h"
#include "json/npy.h"

#define MEDIA_JSON "application/json"
#define MEDIA_NPY "application/x-npy"

enum { METHOD_GET = 1, METHOD_POST = 2 };

typedef struct route route;

// One request. It owns everything here, and frees it all when the reply ends.
typedef struct {
    const route *route;
    const char *path;
    const char *accept; // the header, or NULL
    json_t *fields;     // those of the query, and once it is read those of the body too
    bool is_post, is_head, is_npy;
    json_body body;
    npy_reader npy;
    segment_sink sink;
    loader loading;
    work job;
    stream reply;
    const char *reply_type;
    problem fault;
} request;

struct route {
    const char *path;
    unsigned methods;
    bool is_folder;     // so it also takes every path that starts with its own
    const char *policy; // its replies' Content-Security-Policy, or NULL
    body_form form;
    unsigned npy_arrays; // in a body that is a .npy file: 1, 2, or 0 if it takes none
    // If set, is called before a large one's first segment is stored, with the job placed.
    bool (*open_npy)(request *call);
    double cpu_ns_per_byte; // of bulk JSON, for the whole job on one core; `auto` weighs this
    bool is_gpu_only;       // so it is for `answer` to refuse a backend, with advice that fits
    // If set, says from the fields whether answering can take long. Then it gets a thread of its own.
    bool (*is_lengthy)(const request *call);
    // Called with the field names checked and the bulk data stored. Fills in the reply or sets the fault.
    bool (*answer)(request *call);
};

bool request_is_always_lengthy(const request *call);

// `call` is zeroed.
void request_init(request *call);

// Once the body has been taken in: calls the route and starts the reply. It may wait for workers.
bool request_answer(request *call);

void request_free(request *call);

#endif
