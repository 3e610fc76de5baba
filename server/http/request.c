#include "http/request.h"

#include "base/clock.h"
#include "ptx/compiler.h"

bool request_is_always_lengthy(const request *call) {
    (void)call;
    return true;
}

void request_init(request *call) {
    work_init(&call->job);
    call->loading.job = call->reply.job = &call->job;
}

static bool may_go_on(const void *job, problem *fault) {
    return work_may_go_on(job, clock_ms(), fault);
}

bool request_answer(request *call) {
    compiler_watch(may_go_on, &call->job);
    bool ok = call->route->answer(call);
    compiler_watch(NULL, NULL);
    return ok && stream_start(&call->reply, &call->fault);
}

void request_free(request *call) {
    stream_free(&call->reply);
    loader_free(&call->loading);
    work_free(&call->job);
    json_decref(call->fields);
    body_free(&call->body);
    npy_free(&call->npy);
}
