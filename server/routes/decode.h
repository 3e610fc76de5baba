// Reads the fields that several endpoints share. A function that fails sets the request's fault.
#ifndef GRIDLENS_ROUTES_DECODE_H
#define GRIDLENS_ROUTES_DECODE_H

#include "base/arena.h"
#include "http/request.h"

#define LAUNCH_FIELDS "grid", "block", "scheme", "extent", "pitch"

// The first three are those of text_format.
typedef enum { FORMAT_JSON, FORMAT_CSV, FORMAT_NPY, FORMAT_DIAGRAM, FORMAT_COUNT } reply_format;
enum { FORMATS_OF_ROWS = 1 << FORMAT_JSON | 1 << FORMAT_CSV | 1 << FORMAT_NPY };

bool decode_require(request *call, const char *name, const char *example);

// Gives a bulk field's array, or NULL if the field is missing or is no array in the body.
const bulk_array *decode_bulk(request *call, const char *name, const char *example);

// The same for the route's bulk field of this number, if it holds flat numbers or integers. It may come as
// .npy.
bool decode_flat(request *call, unsigned number, const char *example, bulk_array *array);

// Float64 and then float32. Ends in NULL.
extern const char *const decode_dtype_names[];
bool decode_dtype(request *call, bool *single);

// Takes `offset` and `limit`, and gives the part of `total` rows that they pick.
bool decode_range(request *call, uint64_t total, uint64_t *offset, uint64_t *count);

// Refuses bulk data that would give more results than one reply may hold.
bool decode_check_rows(request *call, const char *pointer, uint64_t rows);

bool decode_launch(request *call, layout *launch);

// Takes `format`, or else Accept, among the formats whose bits are `offered`, and sets the reply's type.
bool decode_format(request *call, unsigned offered, reply_format *format);

// Code may come as a list of lines, and a constant index as a number. NULL if the field is absent. It runs
// within arena_try, and refuses through the arena.
const char *decode_text(request *call, arena *memory, const char *name);

#endif
