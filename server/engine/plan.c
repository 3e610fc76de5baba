#include "engine/plan.h"

#include <inttypes.h>
#include <stdio.h>

// Keeps each warp along x where rows are long enough, so that it coalesces. Of those shapes, takes the first
// with the fewest blocks.
static axes choose_block(axes extent, uint64_t threads) {
    uint64_t narrowest = 1;
    while (narrowest < MIN(extent.x, WARP_LANES))
        narrowest *= 2;
    while (threads / 2 >= MAX(axes_volume(extent), WARP_LANES))
        threads /= 2;
    axes best = {threads, 1, 1};
    uint64_t fewest = UINT64_MAX;
    for (uint64_t x = extent.y * extent.z > 1 ? narrowest : threads; x <= threads; x *= 2) {
        for (uint64_t z = 1; z <= MIN(threads / x, LAUNCH_MOST_BLOCK_Z); z *= 2) {
            axes block = {x, threads / x / z, z};
            uint64_t blocks = axes_volume(launch_tiles(extent, block));
            if (blocks < fewest) {
                fewest = blocks;
                best = block;
            }
        }
    }
    // A tall column leaves threads that only x and y could take, and that would all be idle.
    while (best.y / 2 >= extent.y && axes_volume(best) > WARP_LANES)
        best.y /= 2;
    return best;
}

// As few blocks to spare as rows of equal length allow.
static axes fold(uint64_t blocks) {
    uint64_t rows = howmany(blocks, INT32_MAX), z = howmany(rows, LAUNCH_MOST_GRID_YZ), y = howmany(rows, z);
    return (axes){howmany(blocks, y * z), y, z};
}

static bool refuse_misfit(const architecture *chip, const kernel_needs *needs, occupancy fit, problem *fault) {
    if (needs->shared_bytes > architecture_block_shared_bytes(chip))
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/shared_bytes",
                          "sm_%d gives a block at most %" PRIu64 " bytes of shared memory.", chip->number,
                          architecture_block_shared_bytes(chip));
    return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/block",
                      "%d threads of %" PRIu64
                      " registers each do not fit the %d registers of a multiprocessor, "
                      "which hands them out in rounded lots. Use a smaller block, or leave \"block\" out.",
                      fit.block_threads, needs->registers, ARCHITECTURE_BLOCK_REGISTERS);
}

bool plan_make(axes extent, const axes *block, const architecture *chip, const kernel_needs *needs,
               launch_plan *plan, problem *fault) {
    layout data = {.extent = extent, .pitch = extent.x};
    if (!launch_check_data(&data, fault))
        return false;
    layout launch = {.grid = {1, 1, 1}};
    launch.block = block ? *block : choose_block(extent, (uint64_t)occupancy_best(chip, needs).block_threads);
    if (!launch_check(&launch, fault))
        return false;
    data.block = launch.block;
    data.grid = launch_tiles(extent, data.block);
    bool is_folded = data.grid.x > INT32_MAX || MAX(data.grid.y, data.grid.z) > LAUNCH_MOST_GRID_YZ;
    launch.grid = is_folded ? fold(axes_volume(data.grid)) : data.grid;
    if (!launch_check(&launch, fault))
        return problem_at(fault, PROBLEM_LAUNCH_LIMIT, "/extent",
                          "No grid of such blocks covers this extent with fewer than 2^63 threads. Work on the "
                          "data in parts.");
    bool is_wide = axes_volume(extent) > INT32_MAX || data.grid.x * data.block.x > INT32_MAX ||
                   data.grid.y * data.block.y > INT32_MAX || data.grid.z * data.block.z > INT32_MAX;
    *plan = (launch_plan){data, launch, is_folded, is_wide,
                          occupancy_of(chip, needs, (int)axes_volume(data.block))};
    return plan->fit.blocks > 0 || refuse_misfit(chip, needs, plan->fit, fault);
}

// The last axis with several tiles takes what is left of the number, so its guard stops the spare blocks too.
static void unfold(axes tiles, char places[3][80]) {
    const uint64_t counts[] = {tiles.x, tiles.y, tiles.z};
    uint64_t before = 1;
    for (int axis = 0; axis < 3; before *= counts[axis++]) {
        char quotient[32] = "block";
        if (before > 1)
            snprintf(quotient, sizeof quotient, "block / %" PRIu64, before);
        if (counts[axis] == 1)
            places[axis][0] = '\0';
        else if (before * counts[axis] == axes_volume(tiles))
            snprintf(places[axis], sizeof places[axis], "%s", quotient);
        else
            snprintf(places[axis], sizeof places[axis], "%s %% %" PRIu64, quotient, counts[axis]);
    }
}

void plan_write_code(const launch_plan *plan, buffer *code) {
    index_style style = plan->is_wide ? launch_wide_style
                                      : (index_style){"int", {"blockIdx.x", "blockIdx.y", "blockIdx.z"}, true};
    style.always_guards = true;
    char places[3][80];
    if (plan->is_folded) {
        buffer_add_string(code, plan->is_wide ? LAUNCH_BLOCK_LINE : "int block = blockIdx.x;\n");
        unfold(plan->tiling.grid, places);
        for (int axis = 0; axis < 3; axis++)
            style.blocks[axis] = places[axis][0] ? places[axis] : NULL;
    }
    launch_write_global(&plan->tiling, &style, code);
}
