// The CPU's batches give the bytes of the row-by-row routines that each GPU thread runs.
#include "support.h"

#include "engine/launch.h"
#include "engine/table_cpu.h"

enum { MOST_ROWS = 3000, ROUNDS = 600 };

static char wanted[MOST_ROWS * COLUMN_COUNT * 24 + DECIMAL_WRITE_AHEAD], got[sizeof wanted];

static layout random_launch(void) {
    bool is_huge = random_below(3) == 0;
    layout launch = {
        .grid = {1 + random_below(is_huge ? INT32_MAX : 40), 1 + random_below(is_huge ? 65535 : 9),
                 1 + random_below(9)},
        .block = {1 + random_below(1 + random_below(32)), 1 + random_below(8), 1 + random_below(4)},
        .scheme = random_below(2) ? SCHEME_GLOBAL : (scheme)random_below(SCHEME_COUNT)};
    problem fault = {0};
    assert_true(launch_check(&launch, &fault));
    if (launch.scheme == SCHEME_GLOBAL && random_below(2)) {
        axes all = launch.extent;
        launch.extent = (axes){1 + random_below(all.x), all.y - random_below(2) * random_below(all.y), all.z};
        launch.pitch = launch.extent.x + random_below(5);
    }
    return launch;
}

// Some columns in turn from any one, or the index alone.
static listed_job random_table(text_format format) {
    listed_job table = {random_launch(),
                        .column_count = (uint8_t)(format == TEXT_JSON ? 1 : 1 + random_below(COLUMN_COUNT))};
    uint64_t leading = random_below(2) ? COLUMN_INDEX : random_below(COLUMN_COUNT);
    for (uint8_t i = 0; i < table.column_count; i++)
        table.columns[i] = (uint8_t)((leading + i) % COLUMN_COUNT);
    table.first = random_below(layout_threads(&table.launch)) >> random_below(3) * 12;
    return table;
}

static uint32_t random_count(const listed_job *table) {
    return (uint32_t)number_min(1 + random_below(MOST_ROWS), layout_threads(&table->launch) - table->first);
}

static void assert_written(const listed_job *table, text_format format, uint32_t count,
                           const char *wanted_end) {
    assert_int_equal(table_cpu_write(table, format, table->first, count, got) - got, wanted_end - wanted);
    assert_memory_equal(got, wanted, (size_t)(wanted_end - wanted));
}

static void schemes_are_written_alike(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        text_format format = (text_format)(round % 3);
        listed_job table = random_table(format);
        table_job job = {table.launch, .column_count = table.column_count};
        memcpy(job.columns, table.columns, table.column_count);
        uint32_t count = random_count(&table);
        assert_written(&table, format, count, table_write(&job, format, table.first, count, wanted));
    }
}

static void listed_indices_are_written_alike(void **state) {
    (void)state;
    static int64_t indices[MOST_ROWS];
    for (int round = 0; round < ROUNDS; round++) {
        text_format format = (text_format)(round % 3);
        listed_job table = random_table(format);
        uint32_t count = random_count(&table);
        for (uint32_t i = 0; i < count; i++)
            indices[i] = random_below(700) ? (int64_t)(random_below(100000010) >> random_below(27))
                         : random_below(2) ? LAYOUT_IDLE
                                           : (int64_t)random_bits() >> random_below(64);
        table.indices = indices;
        assert_written(&table, format, count, listed_write(&table, format, table.first, count, wanted));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schemes_are_written_alike),
        cmocka_unit_test(listed_indices_are_written_alike),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
