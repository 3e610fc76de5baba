// The probes. /healthz: the process answers. /readyz: it should be sent work.
#include "http/readiness.h"
#include "routes/encode.h"
#include "routes/routes.h"

static bool answer_health(request *call) {
    return encode_document(call, json_pack("{ss}", "status", "ok"));
}

static bool answer_ready(request *call) {
    return readiness_check(&call->fault) && encode_document(call, json_pack("{ss}", "status", "ready"));
}

const route health_route = {.path = "/healthz", .methods = METHOD_GET, .answer = answer_health};
const route ready_route = {.path = "/readyz", .methods = METHOD_GET, .answer = answer_ready};
