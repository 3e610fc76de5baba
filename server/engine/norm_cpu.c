#include "engine/norm_cpu.h"

#include "base/macros.h"

// The analyzer loses track of how much of a tile `fetch` fills.
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult, clang-analyzer-core.CallAndMessage)

// Rows that are stored by columns are fetched this many at a time or more, which is a cache line of doubles.
enum { FEWEST_TILE_ROWS = 8 };
enum { PREFETCHED_COLUMNS = 8 };

// What are threads on a GPU are vector lanes here.
typedef struct {
    double high[NORM_MOST_LANES], low[NORM_MOST_LANES];
} lane_sums;

CORE norm_sum lane_get(const lane_sums *sums, size_t lane) {
    return (norm_sum){sums->high[lane], sums->low[lane]};
}

CORE void lane_set(lane_sums *sums, size_t lane, norm_sum sum) {
    sums->high[lane] = sum.high;
    sums->low[lane] = sum.low;
}

CORE void lanes_add(norm_kind kind, lane_sums *sums, size_t lanes, const double *values, size_t stride,
                    double scale) {
    for (size_t lane = 0; lane < lanes; lane++)
        lane_set(sums, lane, norm_add(kind, lane_get(sums, lane), values[lane * stride] * scale));
}

CORE norm_sum sum_leaf(norm_kind kind, const double *values, size_t length, size_t lanes, double scale) {
    lane_sums sums;
    for (size_t lane = 0; lane < lanes; lane++)
        lane_set(&sums, lane, (norm_sum){0, 0});
    size_t at = 0;
    for (; length - at >= lanes; at += lanes)
        lanes_add(kind, &sums, lanes, values + at, 1, scale);
    if (at < length)
        lanes_add(kind, &sums, length - at, values + at, 1, scale);
    for (size_t step = lanes / 2; step > 0; step /= 2)
        for (size_t lane = 0; lane < step; lane++)
            lane_set(&sums, lane, norm_merge(kind, lane_get(&sums, lane), lane_get(&sums, lane + step)));
    return lane_get(&sums, 0);
}

// Sums a leaf again, scaled, if its plain sum is out of range.
CORE norm_part rescue_leaf(norm_kind kind, norm_sum sum, const double *values, size_t length, size_t lanes) {
    norm_part part = {sum, norm_range(kind, sum)};
    if (CORE_UNLIKELY(part.range != 0))
        part.sum = sum_leaf(kind, values, length, lanes, norm_scale(part.range));
    return part;
}

// Each small number of lanes gets a copy of the loops, in which the sums stay in registers.
CORE norm_part reduce_leaf(norm_kind kind, const double *values, size_t length, size_t lanes) {
    norm_sum sum = lanes == 1   ? sum_leaf(kind, values, length, 1, 1)
                   : lanes == 2 ? sum_leaf(kind, values, length, 2, 1)
                   : lanes == 4 ? sum_leaf(kind, values, length, 4, 1)
                   : lanes == 8 ? sum_leaf(kind, values, length, 8, 1)
                                : sum_leaf(kind, values, length, lanes, 1);
    return rescue_leaf(kind, sum, values, length, lanes);
}

// Starts each lane with the first values of a row of its own.
CORE void lanes_begin(norm_kind kind, lane_sums *sums, const double *values, size_t columns, size_t taken) {
    for (size_t lane = 0; lane < NORM_MOST_LANES; lane++) {
        norm_sum sum = {0, 0};
        for (size_t column = 0; column < taken; column++)
            sum = norm_add(kind, sum, values[lane * columns + column]);
        lane_set(sums, lane, sum);
    }
}

// Rows that take one lane each go side by side, NORM_MOST_LANES of them. Those of 1 and 3 values, the
// commonest, stay in registers.
CORE void reduce_short_rows(norm_kind kind, const double *values, size_t columns, void *norms, size_t row) {
    lane_sums sums;
    if (columns == 3)
        lanes_begin(kind, &sums, values, 3, 3);
    else if (columns == 1)
        lanes_begin(kind, &sums, values, 1, 1);
    else
        lanes_begin(kind, &sums, values, columns, columns > 0);
    for (size_t column = 1; columns != 3 && column < columns; column++)
        lanes_add(kind, &sums, NORM_MOST_LANES, values + column, columns, 1);
    int64_t out_of_range = 0;
    for (size_t lane = 0; lane < NORM_MOST_LANES; lane++) {
        norm_finish(kind, (norm_part){lane_get(&sums, lane), 0}, norms, row + lane);
        out_of_range |= norm_range(kind, lane_get(&sums, lane)) != 0;
    }
    for (size_t lane = 0; out_of_range && lane < NORM_MOST_LANES; lane++)
        norm_finish(kind, rescue_leaf(kind, lane_get(&sums, lane), values + lane * columns, columns, 1), norms,
                    row + lane);
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult, clang-analyzer-core.CallAndMessage)

CORE double *fetch_as(const matrix *values, element_type type, bool single, uint64_t row, uint32_t rows,
                      uint64_t column, uint32_t length, double *restrict tile) {
    const bool by_rows = values->order == MATRIX_BY_ROWS;
    for (size_t i = 0, start = matrix_place(values, row, column); by_rows && i < (size_t)rows * length; i++)
        tile[i] = element_get(values->data, type, start + i, single);
    for (size_t j = 0; !by_rows && j < length; j++) {
        // The processor's own prefetcher follows only a few columns.
        uint64_t ahead = matrix_place(values, row, column + MIN(j + PREFETCHED_COLUMNS, length - 1));
        for (size_t i = 0; length > PREFETCHED_COLUMNS && i < rows; i += FEWEST_TILE_ROWS)
            __builtin_prefetch((const char *)values->data + (ahead + i) * type.bytes);
        for (size_t i = 0, top = matrix_place(values, row, column + j); i < rows; i++)
            tile[i * length + j] = element_get(values->data, type, top + i, single);
    }
    return tile;
}

// Gives `length` columns of `rows` rows as plain doubles: in place if they are stored so, or else in `tile`.
CORE_CLONED static const double *fetch(const norm_job *job, uint64_t row, uint32_t rows, uint64_t column,
                                       uint32_t length, double *tile) {
    const matrix values = job->values;
    const bool single = job->kind.single;
    if (length == 0)
        return tile;
    if (matrix_is_plain(&values, false) && !single)
        return (const double *)values.data + matrix_place(&values, row, column);
        // The usual types each get a copy of the loops in which they are a constant.
#define FETCH_IF(usual_kind, usual_bytes)                                                                      \
    if (!values.type.big_endian && values.type.kind == (usual_kind) && values.type.bytes == (usual_bytes))     \
    return fetch_as(&values, (element_type){usual_kind, usual_bytes, false}, single, row, rows, column,        \
                    length, tile)
    FETCH_IF(ELEMENT_FLOAT, 8);
    FETCH_IF(ELEMENT_FLOAT, 4);
    FETCH_IF(ELEMENT_FLOAT, 2);
    FETCH_IF(ELEMENT_SIGNED, 8);
    FETCH_IF(ELEMENT_SIGNED, 4);
    FETCH_IF(ELEMENT_SIGNED, 2);
    FETCH_IF(ELEMENT_SIGNED, 1);
    FETCH_IF(ELEMENT_UNSIGNED, 1);
    return fetch_as(&values, values.type, single, row, rows, column, length, tile);
}

CORE norm_part reduce_long_row(const norm_job *job, norm_kind kind, uint64_t row, double *tile) {
    norm_part lanes[NORM_LEAF_LANES];
    for (size_t lane = 0; lane < NORM_LEAF_LANES; lane++)
        lanes[lane] = norm_part_empty();
    for (uint64_t leaf = 0; leaf < norm_leaves(job->values.columns); leaf++) {
        uint32_t length = norm_leaf_length(job->values.columns, leaf);
        norm_part part =
            reduce_leaf(kind, fetch(job, row, 1, leaf * NORM_LEAF, length, tile), length, NORM_MOST_LANES);
        lanes[leaf % NORM_LEAF_LANES] = norm_part_merge(kind, lanes[leaf % NORM_LEAF_LANES], part);
    }
    for (size_t step = NORM_LEAF_LANES / 2; step > 0; step /= 2)
        for (size_t lane = 0; lane < step; lane++)
            lanes[lane] = norm_part_merge(kind, lanes[lane], lanes[lane + step]);
    return lanes[0];
}

CORE void reduce_rows(const norm_job *job, norm_kind kind, uint64_t first, uint32_t count, void *norms) {
    double tile[FEWEST_TILE_ROWS * NORM_LEAF];
    if (job->values.columns > NORM_LEAF) {
        for (uint32_t row = 0; row < count; row++)
            norm_finish(kind, reduce_long_row(job, kind, first + row, tile), norms, row);
        return;
    }
    uint32_t columns = (uint32_t)job->values.columns, lanes = norm_lanes(columns);
    uint32_t tile_rows = NORM_LEAF / MAX(columns, 1);
    tile_rows =
        job->values.order == MATRIX_BY_COLUMNS ? roundup(tile_rows, (uint32_t)FEWEST_TILE_ROWS) : tile_rows;
    tile_rows -= lanes == 1 ? tile_rows % NORM_MOST_LANES : 0;
    for (uint32_t row = 0; row < count;) {
        uint32_t rows = MIN(count - row, tile_rows);
        const double *values = fetch(job, first + row, rows, 0, columns, tile);
        uint32_t end = row + rows;
        for (; lanes == 1 && end - row >= NORM_MOST_LANES;
             row += NORM_MOST_LANES, values += (size_t)NORM_MOST_LANES * columns)
            reduce_short_rows(kind, values, columns, norms, row);
        for (; row < end; row++, values += columns)
            norm_finish(kind, reduce_leaf(kind, values, columns, lanes), norms, row);
    }
}

// Each kind gets a copy of the loops in which it is a constant.
CORE void reduce_by_order(const norm_job *job, bool single, uint64_t first, uint32_t count, void *norms) {
    if (job->kind.order == NORM_TWO)
        reduce_rows(job, (norm_kind){NORM_TWO, single}, first, count, norms);
    else if (job->kind.order == NORM_ONE)
        reduce_rows(job, (norm_kind){NORM_ONE, single}, first, count, norms);
    else
        reduce_rows(job, (norm_kind){NORM_MAX, single}, first, count, norms);
}

CORE_CLONED void norm_cpu_rows(const norm_job *job, uint64_t first, uint32_t count, void *norms) {
    if (job->kind.single)
        reduce_by_order(job, true, first, count, norms);
    else
        reduce_by_order(job, false, first, count, norms);
}
