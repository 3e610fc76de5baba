#include "engine/launch.h"

#include <inttypes.h>

const char *const launch_scheme_names[SCHEME_COUNT + 1] = {
    [SCHEME_GLOBAL] = "global",
    [SCHEME_BLOCK_MAJOR] = "block_major",
    [SCHEME_THREAD_MAJOR] = "thread_major",
    [SCHEME_BLOCK] = "block",
};

static bool check_axes(axes size, axes most, const char *pointer, const char *cure, problem *fault) {
    const uint64_t sizes[] = {size.x, size.y, size.z}, highest[] = {most.x, most.y, most.z};
    for (int axis = 0; axis < 3; axis++)
        if (sizes[axis] < 1 || sizes[axis] > highest[axis])
            return problem_at(
                fault, PROBLEM_LAUNCH_LIMIT, pointer, "CUDA takes %sDim.%c from 1 to %" PRIu64 ". %s",
                pointer + 1, 'x' + axis, highest[axis],
                sizes[axis] < 1 || (int64_t)sizes[axis] < 0 ? "Use 1 for an axis that you do not need." : cure);
    return true;
}

static bool is_below_2_63(uint64_t a, uint64_t b, uint64_t c) {
    int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_mul_overflow(product, c, &product);
}

axes launch_covered(const layout *launch) {
    return (axes){launch->grid.x * launch->block.x, launch->grid.y * launch->block.y,
                  launch->grid.z * launch->block.z};
}

axes launch_tiles(axes extent, axes block) {
    return (axes){howmany(extent.x, block.x), howmany(extent.y, block.y), howmany(extent.z, block.z)};
}

bool launch_check(layout *launch, problem *fault) {
    if (!check_axes(launch->grid, (axes){INT32_MAX, LAUNCH_MOST_GRID_YZ, LAUNCH_MOST_GRID_YZ}, "/grid",
                    "Spread the blocks over the other axes, or give each thread more elements.", fault) ||
        !check_axes(launch->block, (axes){LAUNCH_MOST_LANES, LAUNCH_MOST_LANES, LAUNCH_MOST_BLOCK_Z}, "/block",
                    "Use more blocks of fewer threads.", fault))
        return false;
    if (axes_volume(launch->block) > LAUNCH_MOST_LANES)
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/block",
                          "The block has %" PRIu64
                          " threads, and CUDA allows %d. Use more blocks of fewer threads.",
                          axes_volume(launch->block), LAUNCH_MOST_LANES);
    if (!is_below_2_63(axes_volume(launch->grid), axes_volume(launch->block), 1))
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/grid",
                          "The launch has 2^63 threads or more. Use a smaller grid.");
    launch->extent = launch_covered(launch);
    launch->pitch = launch->extent.x;
    return true;
}

bool launch_check_data(const layout *launch, problem *fault) {
    axes extent = launch->extent;
    if (!extent.x || !extent.y || !extent.z || !is_below_2_63(extent.x, extent.y, extent.z) ||
        axes_volume(extent) == INT64_MAX)
        return problem_at(fault, PROBLEM_INVALID_REQUEST, "/extent",
                          "An extent is 1 or more on each axis, with fewer than 2^63 - 1 elements in all.");
    if (launch->pitch < extent.x)
        return problem_at(fault, PROBLEM_INVALID_REQUEST, "/pitch",
                          "A pitch of %" PRIu64 " elements is shorter than a row of %" PRIu64
                          ", so rows would overlap. Raise it, or give the data's width in \"extent\".",
                          launch->pitch, extent.x);
    if (!is_below_2_63(launch->pitch, extent.y, extent.z))
        return problem_at(fault, PROBLEM_INVALID_REQUEST, "/pitch",
                          "With this pitch the data has 2^63 elements or more. Use a smaller one.");
    return true;
}

const index_style launch_wide_style = {
    "size_t", {"(size_t)blockIdx.x", "(size_t)blockIdx.y", "(size_t)blockIdx.z"}, false};

// Axes that the launch does not have are left out.
void launch_write_global(const layout *launch, const index_style *style, buffer *code) {
    axes covered = launch_covered(launch);
    const uint64_t reach[] = {covered.x, covered.y, covered.z};
    const uint64_t extent[] = {launch->extent.x, launch->extent.y, launch->extent.z};
    for (int axis = 0, name = 'x'; axis < 3; axis++, name++) {
        if (axis > 0 && reach[axis] == 1)
            continue;
        buffer_print(code, "%s %c = ", style->type, name);
        if (style->blocks[axis])
            buffer_print(code, "%s * blockDim.%c + ", style->blocks[axis], name);
        buffer_print(code, "threadIdx.%c;\n", name);
    }
    int guards = 0;
    for (int axis = 0; axis < 3; axis++)
        if (reach[axis] > extent[axis] || (style->always_guards && (axis == 0 || reach[axis] > 1)))
            buffer_print(code, "%s%c >= %" PRIu64, guards++ ? " || " : "if (", 'x' + axis, extent[axis]);
    buffer_print(code, "%s%s index = x", guards ? ") return;\n" : "", style->type);
    if (covered.y > 1)
        buffer_print(code, " + y * %" PRIu64, launch->pitch);
    if (covered.z > 1)
        buffer_print(code, " + z * %" PRIu64 " * %" PRIu64, launch->pitch, launch->extent.y);
    buffer_add_string(code, ";\n");
}

#define THREAD_LINE "size_t thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);\n"

void launch_write_code(const layout *launch, buffer *code) {
    static const char *const fixed[SCHEME_COUNT] = {
        [SCHEME_BLOCK_MAJOR] = LAUNCH_BLOCK_LINE THREAD_LINE
        "size_t index = block * (blockDim.x * blockDim.y * blockDim.z) + thread;\n",
        [SCHEME_THREAD_MAJOR] = LAUNCH_BLOCK_LINE THREAD_LINE
        "size_t index = thread * gridDim.x * gridDim.y * gridDim.z + block;\n",
        [SCHEME_BLOCK] = LAUNCH_BLOCK_LINE "size_t index = block;\n",
    };
    if (launch->scheme == SCHEME_GLOBAL)
        launch_write_global(launch, &launch_wide_style, code);
    else
        buffer_add_string(code, fixed[launch->scheme]);
}
