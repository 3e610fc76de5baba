// /healthz: the process is serving.
#include "routes/encode.h"
#include "routes/routes.h"

static bool answer_health(request *call) {
    return encode_document(call, json_pack("{ss}", "status", "ok"));
}

const route health_route = {.path = "/healthz", .methods = METHOD_GET, .answer = answer_health};
