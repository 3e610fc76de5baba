// /v1/devices: the GPUs with their pools, the CPU, and the limits.
#include "pool/pool.h"
#include "routes/encode.h"
#include "routes/routes.h"

#include <unistd.h>

static json_t *describe_memory(budget *memory) {
    return json_pack("{sI,sI}", "budget_bytes", (json_int_t)memory->capacity, "used_bytes",
                     (json_int_t)memory->used);
}

static json_t *describe_gpu(backend *gpu) {
    pool_status status = pool_describe(gpu->device);
    return json_pack(
        "{si,ss,so,si,sI,sb,ss*,si,s{si,si},so}", "id", status.ordinal, "name", status.name, "arch",
        json_sprintf("sm_%d%d", status.major, status.minor), "multiprocessors", status.multiprocessors,
        "memory_bytes", (json_int_t)status.memory_bytes, "healthy", status.fault == cudaSuccess, "fault",
        status.fault ? cudaGetErrorString(status.fault) : NULL, "requests", (int)gpu->requests, "pool",
        "contexts", status.contexts, "busy", status.busy_contexts, "memory", describe_memory(gpu->memory));
}

static bool answer_devices(request *call) {
    json_t *devices = json_array(), *limit_values = json_object();
    bool failed = false;
    for (size_t i = 0; i < backends_gpu_count(); i++)
        failed |= json_array_append_new(devices, describe_gpu(backends_gpu(i))) != 0;
    for (int id = 0; id < LIMIT_COUNT; id++)
        failed |=
            json_object_set_new(limit_values, limits[id].name, json_integer((json_int_t)limits[id].value)) != 0;
    backend *cpu = backends_cpu();
    json_t *document = json_pack(
        "{ss,si,so,ss*,s{si,si,so},so}", "version", GRIDLENS_VERSION, "pid", (int)getpid(), "devices", devices,
        "no_gpu", backends_gpu_count() ? NULL : backends_without_gpu(), "cpu", "threads", (int)workers_count(),
        "requests", (int)cpu->requests, "memory", describe_memory(cpu->memory), "limits", limit_values);
    return encode_document(call, document) && (!failed || problem_no_memory(&call->fault));
}

const route devices_route = {.path = "/v1/devices", .methods = METHOD_GET, .answer = answer_devices};
