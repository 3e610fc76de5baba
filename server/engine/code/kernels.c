#include "engine/code/kernels.h"

#include "ptx/mangling.h"

#include <inttypes.h>

// The name may leave out the namespace and a template's arguments.
static bool is_named(arena *memory, const char *symbol, const char *name) {
    mangled_function parts = mangling_read_function(memory, symbol);
    name += strncmp(name, parts.scope, strlen(parts.scope)) == 0 ? strlen(parts.scope) : 0;
    size_t length = strlen(parts.name);
    return strncmp(name, parts.name, length) == 0 &&
           (!name[length] || (parts.arguments && strcmp(name + length, parts.arguments) == 0));
}

const ptx_function *kernels_find(arena *memory, const ptx_module *module, const char *name) {
    problem *fault = memory->fault;
    const ptx_function *found = NULL;
    unsigned matches = 0, kernels = 0;
    LIST_EACH(function, module->functions)
    if (function->is_kernel && function->has_body && name && strcmp(function->symbol, name) == 0)
        return function;
    LIST_EACH(function, module->functions) {
        if (!function->is_kernel || !function->has_body)
            continue;
        kernels++;
        if (!name || is_named(memory, function->symbol, name)) {
            found = function;
            matches++;
        }
    }
    if (matches == 1)
        return found;
    if (kernels == 0) {
        problem_at(fault, PROBLEM_INVALID_REQUEST, "/ptx",
                   "The PTX has no kernel. Send a module with an .entry.");
        return NULL;
    }
    problem_at(fault, PROBLEM_INVALID_REQUEST, "/kernel", "%s Set \"kernel\" to one of these:",
               matches ? "The PTX has several kernels that could be meant."
                       : "The PTX has no kernel of that name.");
    LIST_EACH(function, module->functions)
    if (function->is_kernel && function->has_body)
        problem_add(fault, " %s", function->symbol);
    return NULL;
}

bool kernels_check_launch(const ptx_function *kernel, const layout *launch, problem *fault) {
    const axes most = ptx_axes(kernel->most_threads), required = ptx_axes(kernel->required_threads),
               cluster = ptx_axes(kernel->cluster);
    if (kernel->most_threads[0] && axes_volume(launch->block) > axes_volume(most))
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/block",
                          "The kernel's launch bounds allow %" PRIu64
                          " threads a block, and this block has %" PRIu64 ".",
                          axes_volume(most), axes_volume(launch->block));
    if (kernel->required_threads[0] && memcmp(&required, &launch->block, sizeof required) != 0)
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/block",
                          "The kernel requires a block of [%" PRIu64 ", %" PRIu64 ", %" PRIu64 "].", required.x,
                          required.y, required.z);
    if (launch->grid.x % cluster.x || launch->grid.y % cluster.y || launch->grid.z % cluster.z)
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/grid",
                          "The grid must be a multiple of the kernel's cluster, [%" PRIu64 ", %" PRIu64
                          ", %" PRIu64 "].",
                          cluster.x, cluster.y, cluster.z);
    return true;
}

bool kernels_check_shared(const program *code, uint64_t dynamic_bytes, problem *fault) {
    enum { MOST_STATIC_BYTES = 48 << 10, MOST_BYTES = 227 << 10 };
    uint64_t bytes = 0;
    LIST_EACH(memory, code->buffers)
    bytes += memory->space == SPACE_SHARED ? MIN(memory->bytes, UINT32_MAX) : 0;
    if (bytes > MOST_STATIC_BYTES)
        return problem_set(fault, PROBLEM_LAUNCH_LIMIT,
                           "The kernel's __shared__ arrays take %" PRIu64
                           " bytes, and CUDA allows %d. Make them smaller, or use dynamic shared memory.",
                           bytes, MOST_STATIC_BYTES);
    return dynamic_bytes <= MOST_BYTES - bytes ||
           problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/shared_bytes",
                      "No GPU gives a block more than %d bytes of shared memory in all.", MOST_BYTES);
}
