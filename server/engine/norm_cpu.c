#include "engine/norm_cpu.h"

#include "base/macros.h"

// The lanes that are threads on a GPU are vector lanes here.
CORE norm_sum sum_lanes(norm_kind kind, const double *values, uint32_t length, uint32_t lanes, double scale) {
    double high[NORM_MOST_LANES], low[NORM_MOST_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++)
        high[lane] = low[lane] = 0;
    for (uint32_t at = 0; at < length; at += lanes) {
        for (uint32_t lane = 0; lane < MIN(lanes, length - at); lane++) {
            norm_sum sum = norm_add(kind, (norm_sum){high[lane], low[lane]}, values[(size_t)at + lane] * scale);
            high[lane] = sum.high;
            low[lane] = sum.low;
        }
    }
    for (uint32_t step = lanes / 2; step > 0; step /= 2) {
        for (uint32_t lane = 0; lane < step; lane++) {
            norm_sum sum = norm_merge(kind, (norm_sum){high[lane], low[lane]},
                                      (norm_sum){high[lane + step], low[lane + step]});
            high[lane] = sum.high;
            low[lane] = sum.low;
        }
    }
    return (norm_sum){high[0], low[0]};
}

CORE norm_sum sum_leaf(norm_kind kind, const double *values, uint32_t length, uint32_t lanes, double scale) {
    if (lanes > 1)
        return sum_lanes(kind, values, length, lanes, scale);
    norm_sum sum = {0, 0};
    for (uint32_t at = 0; at < length; at++)
        sum = norm_add(kind, sum, values[at] * scale);
    return sum;
}

CORE norm_part reduce_leaf(norm_kind kind, const double *values, uint32_t length, uint32_t lanes) {
    norm_part part = {sum_leaf(kind, values, length, lanes, 1), 0};
    part.range = norm_range(kind, part.sum);
    if (CORE_UNLIKELY(part.range != 0))
        part.sum = sum_leaf(kind, values, length, lanes, norm_scale(part.range));
    return part;
}

// Gives `length` columns of `rows` rows as plain doubles: in place if they are stored so, or else in `tile`.
CORE_CLONED static const double *fetch(const norm_job *job, uint64_t row, uint32_t rows, uint64_t column,
                                       uint32_t length, double *tile) {
    const matrix values = job->values;
    const bool single = job->kind.single;
    uint64_t start = row * values.columns + column;
    if (length == 0)
        return tile;
    if (matrix_is_plain(&values, false) && !single)
        return (const double *)values.data + start;
    if (matrix_is_plain(&values, true)) {
        for (size_t i = 0; i < (size_t)rows * length; i++)
            tile[i] = ((const float *)values.data)[start + i];
    } else if (values.order == MATRIX_BY_ROWS) {
        for (size_t i = 0; i < (size_t)rows * length; i++)
            tile[i] = element_get(values.data, values.type, start + i, single);
    } else {
        for (size_t j = 0; j < length; j++)
            for (size_t i = 0, top = matrix_place(&values, row, column + j); i < rows; i++)
                tile[i * length + j] = element_get(values.data, values.type, top + i, single);
    }
    return tile;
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
    double tile[NORM_LEAF];
    if (job->values.columns > NORM_LEAF) {
        for (uint32_t row = 0; row < count; row++)
            norm_finish(kind, reduce_long_row(job, kind, first + row, tile), norms, row);
        return;
    }
    uint32_t columns = (uint32_t)job->values.columns, lanes = norm_lanes(columns);
    for (uint32_t row = 0; row < count;) {
        uint32_t rows = MIN(count - row, NORM_LEAF / MAX(columns, 1));
        const double *values = fetch(job, first + row, rows, 0, columns, tile);
        for (uint32_t end = row + rows; row < end; row++, values += columns)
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
