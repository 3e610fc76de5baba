// Finds the owners of indices and writes them as JSON.
#ifndef GRIDLENS_CORE_LOCATE_TEXT_H
#define GRIDLENS_CORE_LOCATE_TEXT_H

#include "core/decimal_write.h"
#include "core/layout.h"

enum { LOCATE_LISTED_OWNERS = 8 };

typedef struct {
    layout launch;
    const int64_t *indices;
    bool has_from_block;
    axes from_block;
} locate_job;

CORE uint32_t locate_longest_with(uint32_t owners) {
    uint32_t frame = sizeof "{'index':'-9223372036854775807','count':1024,'owners':[],'in_block':false},";
    uint32_t owner =
        sizeof "{'block':[2147483646,65534,65534],'thread':[1023,1023,63],'slot':1023,'warp':31,'lane':31},";
    return frame + owner * owners;
}

CORE uint32_t locate_longest_result(const locate_job *job) {
    return locate_longest_with(job->launch.scheme == SCHEME_BLOCK ? LOCATE_LISTED_OWNERS : 1);
}

CORE char *locate_write_axes(char *out, axes position) {
    out = decimal_write_leading(TEXT_PUT(decimal_write_unsigned(out, position.x), ","), position.y);
    return decimal_write_leading(TEXT_PUT(out, ","), position.z);
}

CORE char *locate_write_owner(char *out, const launch_thread *owner) {
    out = locate_write_axes(TEXT_PUT(out, "{\"block\":["), owner->block);
    out = locate_write_axes(TEXT_PUT(out, "],\"thread\":["), owner->thread);
    out = decimal_write_leading(TEXT_PUT(out, "],\"slot\":"), owner->slot);
    out = decimal_write_leading(TEXT_PUT(out, ",\"warp\":"), owner->slot / WARP_LANES);
    out = decimal_write_leading(TEXT_PUT(out, ",\"lane\":"), owner->slot % WARP_LANES);
    return TEXT_PUT(out, "}");
}

CORE char *locate_open_result(char *out, int64_t index, uint64_t count) {
    out = decimal_write_json_integer(TEXT_PUT(out, "{\"index\":"), index);
    out = decimal_write_leading(TEXT_PUT(out, ",\"count\":"), count);
    return TEXT_PUT(out, ",\"owners\":[");
}

CORE char *locate_close_result(char *out, bool has_from_block, bool in_block) {
    if (!has_from_block)
        return TEXT_PUT(out, "]},");
    return in_block ? TEXT_PUT(out, "],\"in_block\":true},") : TEXT_PUT(out, "],\"in_block\":false},");
}

CORE char *locate_write_result(const locate_job *job, int64_t index, char *out) {
    launch_thread owner = {{0, 0, 0}, {0, 0, 0}, 0, 0};
    uint64_t count = layout_locate(&job->launch, index, &owner);
    bool in_block = count > 0 && owner.block_number == axes_flatten(job->from_block, job->launch.grid);
    out = locate_open_result(out, index, count);
    for (uint64_t i = 0; i < count && i < LOCATE_LISTED_OWNERS; i++) {
        out = locate_write_owner(i ? TEXT_PUT(out, ",") : out, &owner);
        layout_thread_next(&job->launch, &owner);
    }
    return locate_close_result(out, job->has_from_block, in_block);
}

CORE char *locate_write(const locate_job *job, uint64_t first, uint32_t count, char *out) {
    for (uint32_t i = 0; i < count; i++)
        out = locate_write_result(job, job->indices[first + i], out);
    return out;
}

#endif
