#include "routes/hardware.h"

#include "base/names.h"
#include "engine/launch.h"
#include "routes/encode.h"

#include "json/fields.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HIGHEST_MAJOR = 20, HIGHEST_NUMBER = 1000, FIRST_WITH_A = 90, FIRST_WITH_F = 100 };

// Takes sm_86, sm86, compute_86, 86 or 8.6, and the a or f that unlocks a chip's or a family's own
// instructions.
static bool decode_architecture(request *call, hardware_fields *given) {
    const json_t *value = json_object_get(call->fields, "arch");
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    text += strspn(text, " ");
    size_t letters = strcspn(text, "0123456789_- ");
    text += names_find_choice((const char *const[]){"sm", "compute", NULL}, text, letters) < 0 ? 0 : letters;
    text += strspn(text, "_- ");
    const char *rest = text + strspn(text, "0123456789.");
    double number = json_is_number(value) ? json_number_value(value) : rest > text ? strtod(text, NULL) : 0;
    number *= number <= HIGHEST_MAJOR ? 10 : 1;
    int whole = fabs(number) < HIGHEST_NUMBER && fabs(number - round(number)) < 1e-9 ? (int)lround(number) : 0;
    int letter = tolower((unsigned char)*rest);
    bool has_variant = (letter == 'a' && whole >= FIRST_WITH_A) || (letter == 'f' && whole >= FIRST_WITH_F);
    rest += has_variant;
    given->chip = !value ? architecture_default() : rest[strspn(rest, " ")] ? NULL : architecture_find(whole);
    if (given->chip) {
        snprintf(given->name, sizeof given->name, "sm_%d%c", given->chip->number, has_variant ? letter : '\0');
        return true;
    }
    problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/arch",
               "\"arch\" is a compute capability that this server's toolkit knows. Use one of:");
    architecture_list(&call->fault);
    return false;
}

bool hardware_decode(request *call, hardware_fields *given) {
    layout launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    *given = (hardware_fields){.has_block = json_object_get(call->fields, "block")};
    bool ok = decode_architecture(call, given) &&
              fields_axes(call->fields, "block", &launch.block, &call->fault) &&
              launch_check(&launch, &call->fault) &&
              fields_count(call->fields, "shared_bytes", &given->shared_bytes, &call->fault);
    given->block = launch.block;
    return ok && work_place_on_cpu(&call->job, &call->fault);
}

void hardware_encode_occupancy(request *call, occupancy fit) {
    buffer *out = &call->reply.text;
    char fraction[DECIMAL_LONGEST_DOUBLE + DECIMAL_WRITE_AHEAD];
    *decimal_write_double(fraction, fit.fraction) = '\0';
    encode_name(call, "occupancy", "{");
    encode_integer(call, "block_threads", (uint64_t)fit.block_threads);
    encode_integer(call, "blocks_per_sm", (uint64_t)fit.blocks);
    encode_integer(call, "warps_per_sm", (uint64_t)fit.warps);
    encode_name(call, "fraction", fraction);
    encode_name(call, "limited_by", "[");
    for (unsigned left = fit.limits; left; left &= left - 1) {
        buffer_add_string(out, left == fit.limits ? "\"" : ",\"");
        buffer_add_string(out, occupancy_limit_names[bits_trailing_zeros(left)]);
        buffer_add_string(out, "\"");
    }
    buffer_add_string(out, "]}");
}
