#include "http/request.h"

bool request_is_always_lengthy(const request *call) {
    (void)call;
    return true;
}

void request_init(request *call) {
    work_init(&call->job);
    call->loading.job = call->reply.job = &call->job;
}

bool request_answer(request *call) {
    return call->route->answer(call) && stream_start(&call->reply, &call->fault);
}

void request_free(request *call) {
    stream_free(&call->reply);
    loader_free(&call->loading);
    work_free(&call->job);
    json_decref(call->fields);
    body_free(&call->body);
    npy_free(&call->npy);
}
