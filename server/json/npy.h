// NumPy's .npy format: reads a file of one or two arrays as it arrives, and writes a header.
#ifndef GRIDLENS_JSON_NPY_H
#define GRIDLENS_JSON_NPY_H

#include "base/buffer.h"
#include "core/matrix.h"
#include "json/segment.h"

typedef struct {
    const segment_sink *sink;
    uint64_t expected_bytes; // of the file from this array on; 0 if unknown
    bool awaits_second;
    matrix first;   // once the second array has begun
    uint64_t start; // where this array is stored
    buffer header;
    bool has_header, is_flat;
    matrix values; // without its data, which goes to the sink
    uint64_t data_bytes, received;
    segment open;
} npy_reader;

// `reader` is zeroed. The sink must outlive it. Two arrays follow each other, as numpy.save leaves them when it
// is called twice on one open file, and are stored end to end.
void npy_begin(npy_reader *reader, bool has_two, uint64_t expected_bytes, const segment_sink *sink);
bool npy_feed(npy_reader *reader, const char *data, size_t length, problem *fault);
bool npy_finish(const npy_reader *reader, problem *fault);
void npy_free(npy_reader *reader);

// Whether each segment is a whole number of rows. Ask once there has been a segment.
bool npy_has_whole_rows(const npy_reader *reader);

// `type` is NumPy's, such as "<f8". With no columns the array has one dimension.
void npy_write_header(buffer *out, const char *type, uint64_t rows, uint64_t columns);

#endif
