// A launch and the closed forms that map its threads to indices and back.
#ifndef GRIDLENS_CORE_LAYOUT_H
#define GRIDLENS_CORE_LAYOUT_H

#include "core/portable.h"

enum { WARP_LANES = 32, LAUNCH_MOST_LANES = 1024 };

// The index of a thread that has none.
#define LAYOUT_IDLE INT64_MIN

typedef struct {
    uint64_t x, y, z;
} axes;

typedef enum { SCHEME_GLOBAL, SCHEME_BLOCK_MAJOR, SCHEME_THREAD_MAJOR, SCHEME_BLOCK, SCHEME_COUNT } scheme;

// Its threads and its span are both below 2^63.
typedef struct {
    axes grid, block;
    scheme scheme;
    axes extent;    // of the data, for SCHEME_GLOBAL
    uint64_t pitch; // elements from one row to the next, at least extent.x
} layout;

// One thread of a launch.
typedef struct {
    axes block, thread;
    uint64_t block_number, slot;
} launch_thread;

CORE uint64_t axes_volume(axes size) {
    return size.x * size.y * size.z;
}

CORE uint64_t axes_flatten(axes position, axes size) {
    return position.x + size.x * (position.y + size.y * position.z);
}

CORE axes axes_unflatten(uint64_t number, axes size) {
    uint64_t row = number / size.x;
    axes position = {number % size.x, row % size.y, row / size.y};
    return position;
}

CORE bool axes_inside(axes position, axes size) {
    return position.x < size.x && position.y < size.y && position.z < size.z;
}

// Steps to the next position, x fastest. Returns true when it wraps around to the first.
CORE bool axes_step(axes *position, axes size) {
    if (++position->x < size.x)
        return false;
    position->x = 0;
    if (++position->y < size.y)
        return false;
    position->y = 0;
    if (++position->z < size.z)
        return false;
    position->z = 0;
    return true;
}

CORE uint64_t layout_threads(const layout *launch) {
    return axes_volume(launch->grid) * axes_volume(launch->block);
}

// One more than the highest index that the scheme can give.
CORE uint64_t layout_span(const layout *launch) {
    if (launch->scheme == SCHEME_GLOBAL)
        return launch->pitch * launch->extent.y * launch->extent.z;
    return launch->scheme == SCHEME_BLOCK ? axes_volume(launch->grid) : layout_threads(launch);
}

CORE launch_thread layout_thread_in(const layout *launch, uint64_t block_number, uint64_t slot) {
    launch_thread thread = {axes_unflatten(block_number, launch->grid), axes_unflatten(slot, launch->block),
                            block_number, slot};
    return thread;
}

// The thread with this number in launch order.
CORE launch_thread layout_thread_at(const layout *launch, uint64_t number) {
    uint64_t per_block = axes_volume(launch->block);
    return layout_thread_in(launch, number / per_block, number % per_block);
}

CORE void layout_thread_next(const layout *launch, launch_thread *thread) {
    thread->slot++;
    if (axes_step(&thread->thread, launch->block)) {
        thread->slot = 0;
        thread->block_number++;
        axes_step(&thread->block, launch->grid);
    }
}

CORE axes layout_position(const layout *launch, const launch_thread *thread) {
    axes position = {thread->block.x * launch->block.x + thread->thread.x,
                     thread->block.y * launch->block.y + thread->thread.y,
                     thread->block.z * launch->block.z + thread->thread.z};
    return position;
}

CORE axes layout_storage(const layout *launch) {
    axes size = {launch->pitch, launch->extent.y, launch->extent.z};
    return size;
}

CORE int64_t layout_index(const layout *launch, const launch_thread *thread) {
    switch (launch->scheme) {
    case SCHEME_GLOBAL: {
        axes position = layout_position(launch, thread);
        return axes_inside(position, launch->extent) ? (int64_t)axes_flatten(position, layout_storage(launch))
                                                     : LAYOUT_IDLE;
    }
    case SCHEME_BLOCK_MAJOR:
        return (int64_t)(thread->block_number * axes_volume(launch->block) + thread->slot);
    case SCHEME_THREAD_MAJOR:
        return (int64_t)(thread->slot * axes_volume(launch->grid) + thread->block_number);
    default:
        return (int64_t)thread->block_number;
    }
}

CORE uint64_t layout_locate_global(const layout *launch, uint64_t index, launch_thread *owner) {
    axes at = axes_unflatten(index, layout_storage(launch)), size = launch->block;
    axes block = {at.x / size.x, at.y / size.y, at.z / size.z};
    axes thread = {at.x % size.x, at.y % size.y, at.z % size.z};
    if (!axes_inside(at, launch->extent) || !axes_inside(block, launch->grid))
        return 0;
    launch_thread found = {block, thread, axes_flatten(block, launch->grid), axes_flatten(thread, size)};
    *owner = found;
    return 1;
}

// Counts the threads that have this index. They follow each other in one block, starting at `owner`.
CORE uint64_t layout_locate(const layout *launch, int64_t index, launch_thread *owner) {
    uint64_t number = (uint64_t)index, blocks = axes_volume(launch->grid);
    if (number >= layout_span(launch))
        return 0;
    switch (launch->scheme) {
    case SCHEME_GLOBAL:
        return layout_locate_global(launch, number, owner);
    case SCHEME_BLOCK_MAJOR:
        *owner = layout_thread_at(launch, number);
        return 1;
    case SCHEME_THREAD_MAJOR:
        *owner = layout_thread_in(launch, number % blocks, number / blocks);
        return 1;
    default:
        *owner = layout_thread_in(launch, number, 0);
        return axes_volume(launch->block);
    }
}

#endif
