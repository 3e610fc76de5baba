// /, /assets/ and /openapi.json: the explorer and the spec.
#include "routes/assets.h"
#include "routes/routes.h"

#define EXPLORER_POLICY                                                                                        \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "            \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

static bool answer_asset(request *call) {
    const asset *found = all_assets;
    while (found->path && strcmp(found->path, call->path) != 0)
        found++;
    if (!found->path)
        return problem_set(&call->fault, PROBLEM_NOT_FOUND, "The explorer has no file of this name.");
    call->reply_type = found->type;
    buffer_add_string(&call->reply.text, found->text);
    return true;
}

const route explorer_route = {
    .path = "/", .methods = METHOD_GET, .policy = EXPLORER_POLICY, .answer = answer_asset};
const route assets_route = {.path = "/assets/",
                            .methods = METHOD_GET,
                            .is_folder = true,
                            .policy = EXPLORER_POLICY,
                            .answer = answer_asset};
const route openapi_route = {.path = "/openapi.json", .methods = METHOD_GET, .answer = answer_asset};
