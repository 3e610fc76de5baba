// Finds the owners of indices and writes them as JSON, or as a table with a row for each owner.
#ifndef GRIDLENS_CORE_LOCATE_TEXT_H
#define GRIDLENS_CORE_LOCATE_TEXT_H

#include "core/table_text.h"

#define LOCATE_HEADING "index,count,block_x,block_y,block_z,thread_x,thread_y,thread_z,slot,warp,lane"

enum { LOCATE_LISTED_OWNERS = 8, LOCATE_OWNER_COLUMNS = 9, LOCATE_COLUMNS = 2 + LOCATE_OWNER_COLUMNS };

typedef struct {
    layout launch;
    const int64_t *indices;
    bool has_from_block;
    axes from_block;
} locate_job;

typedef struct {
    text_format format;
    int64_t index;
    uint64_t count;
    bool has_from_block, in_block;
} locate_result;

// An index without an owner has a row too.
CORE uint32_t locate_rows(uint64_t owners) {
    return owners == 0 ? 1 : owners < LOCATE_LISTED_OWNERS ? (uint32_t)owners : (uint32_t)LOCATE_LISTED_OWNERS;
}

CORE uint32_t locate_longest_with(uint32_t owners, text_format format, bool has_from_block) {
    if (format == TEXT_BINARY)
        return owners * 8 * (LOCATE_COLUMNS + has_from_block);
    if (format == TEXT_CSV)
        return owners * (uint32_t)sizeof "-9223372036854775807,9223372036854775807,2147483646,65534,65534,1023,"
                                         "1023,63,1023,31,31,false";
    uint32_t frame = sizeof "{'index':'-9223372036854775807','count':1024,'owners':[],'in_block':false},";
    uint32_t owner =
        sizeof "{'block':[2147483646,65534,65534],'thread':[1023,1023,63],'slot':1023,'warp':31,'lane':31},";
    return frame + owner * owners;
}

CORE bool locate_has_several_owners(const locate_job *job) {
    return job->launch.scheme == SCHEME_BLOCK;
}

CORE uint32_t locate_longest_result(const locate_job *job, text_format format) {
    return locate_longest_with(locate_has_several_owners(job) ? LOCATE_LISTED_OWNERS : 1, format,
                               job->has_from_block);
}

CORE char *locate_write_row(char *out, const locate_result *result, const launch_thread *owner) {
    const char *row = out;
    const text_format format = result->format;
    const uint64_t cells[LOCATE_OWNER_COLUMNS] = {
        owner->block.x,  owner->block.y, owner->block.z,           owner->thread.x,         owner->thread.y,
        owner->thread.z, owner->slot,    owner->slot / WARP_LANES, owner->slot % WARP_LANES};
    out = table_write_cell(table_write_signed(out, format, result->index), format, (int64_t)result->count);
    for (int i = 0; i < LOCATE_OWNER_COLUMNS; i++)
        out = table_write_cell(out, format, result->count ? (int64_t)cells[i] : LAYOUT_IDLE);
    if (result->has_from_block)
        out = format == TEXT_BINARY ? table_write_cell(out, format, result->in_block)
              : result->in_block    ? TEXT_PUT(out, "true,")
                                    : TEXT_PUT(out, "false,");
    return table_end_row(row, out, format);
}

CORE char *locate_write_axes(char *out, axes position) {
    out = decimal_write_leading(TEXT_PUT(decimal_write_unsigned(out, position.x), ","), position.y);
    return decimal_write_leading(TEXT_PUT(out, ","), position.z);
}

CORE char *locate_write_owner(char *out, const locate_result *result, uint64_t number,
                              const launch_thread *owner) {
    if (result->format != TEXT_JSON)
        return locate_write_row(out, result, owner);
    out = number ? TEXT_PUT(out, ",") : out;
    out = locate_write_axes(TEXT_PUT(out, "{\"block\":["), owner->block);
    out = locate_write_axes(TEXT_PUT(out, "],\"thread\":["), owner->thread);
    out = decimal_write_leading(TEXT_PUT(out, "],\"slot\":"), owner->slot);
    out = decimal_write_leading(TEXT_PUT(out, ",\"warp\":"), owner->slot / WARP_LANES);
    out = decimal_write_leading(TEXT_PUT(out, ",\"lane\":"), owner->slot % WARP_LANES);
    return TEXT_PUT(out, "}");
}

CORE char *locate_open_result(char *out, const locate_result *result) {
    if (result->format != TEXT_JSON) {
        const launch_thread nobody = {{0, 0, 0}, {0, 0, 0}, 0, 0};
        return result->count ? out : locate_write_row(out, result, &nobody);
    }
    out = decimal_write_json_integer(TEXT_PUT(out, "{\"index\":"), result->index);
    out = decimal_write_leading(TEXT_PUT(out, ",\"count\":"), result->count);
    return TEXT_PUT(out, ",\"owners\":[");
}

CORE char *locate_close_result(char *out, const locate_result *result) {
    if (result->format != TEXT_JSON)
        return out;
    if (!result->has_from_block)
        return TEXT_PUT(out, "]},");
    return result->in_block ? TEXT_PUT(out, "],\"in_block\":true},") : TEXT_PUT(out, "],\"in_block\":false},");
}

CORE char *locate_write_result(const locate_job *job, text_format format, int64_t index, char *out) {
    launch_thread owner = {{0, 0, 0}, {0, 0, 0}, 0, 0};
    const uint64_t count = layout_locate(&job->launch, index, &owner);
    const locate_result result = {format, index, count, job->has_from_block,
                                  count > 0 &&
                                      owner.block_number == axes_flatten(job->from_block, job->launch.grid)};
    out = locate_open_result(out, &result);
    for (uint64_t i = 0; i < count && i < LOCATE_LISTED_OWNERS; i++) {
        out = locate_write_owner(out, &result, i, &owner);
        layout_thread_next(&job->launch, &owner);
    }
    return locate_close_result(out, &result);
}

CORE char *locate_write(const locate_job *job, text_format format, uint64_t first, uint32_t count, char *out) {
    for (uint32_t i = 0; i < count; i++)
        out = locate_write_result(job, format, job->indices[first + i], out);
    return out;
}

#endif
