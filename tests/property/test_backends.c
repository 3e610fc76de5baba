// The GPU and the CPU give the same bytes for every kind of job.
#include "support.h"

#include "engine/launch.h"

#include <stdio.h>

static void assert_backends_agree(trial asked, const char *description) {
    outcome on_cpu = support_call(asked);
    asked.backend = "gpu";
    outcome on_gpu = support_call(asked);
    if (on_cpu.fault.code)
        fail_msg("%.200s: %s", description, on_cpu.fault.detail);
    support_assert_same(&on_cpu, &on_gpu, description);
    buffer_free(&on_cpu.reply);
    buffer_free(&on_gpu.reply);
}

// Stretches of ordinary, huge, tiny and zero values, with a rare one that is not finite.
static double next_value(bool single, uint64_t stretch) {
    static int exponent;
    if (random_below(stretch) == 0)
        exponent = random_below(2) ? 0 : single ? (int)random_below(280) - 160 : (int)random_below(2120) - 1100;
    if (random_below(20 * stretch) == 0)
        return random_below(2) ? NAN : -INFINITY;
    return ldexp((double)(int64_t)random_bits() * 0x1p-63, exponent + (int)random_below(4));
}

static void compare_norms(uint64_t rows, uint64_t columns, bool single, bool by_columns) {
    buffer file = {0};
    npy_write_header(&file, single ? "<f4" : "<f8", rows, columns);
    if (by_columns)
        memcpy(strstr(file.data + 10, "False"), "True ", 5);
    for (uint64_t i = 0; i < rows * columns; i++) {
        double value = next_value(single, columns);
        buffer_add(&file, single ? (void *)&(float){(float)value} : &value, single ? 4 : 8);
    }
    for (int order = 0; order < 3; order++) {
        char description[80];
        snprintf(description, sizeof description, "%lu x %lu, single %d, order %d", rows, columns, single,
                 order);
        assert_backends_agree((trial){&norm_route, NULL, MEDIA_NPY, file.data, file.length,
                                      .query = {"ord", (const char *[]){"1", "2", "inf"}[order], "dtype",
                                                single ? "float32" : "float64"}},
                              description);
    }
    buffer_free(&file);
}

static void norms_agree_for_every_row_length(void **state) {
    (void)state;
    support_backend("gpu");
    static const uint64_t long_rows[] = {96,  97,   128,  192,  193,  384,  385,    767,    768,
                                         769, 1000, 4095, 4096, 4097, 8192, 100003, 1100000};
    for (uint64_t i = 0; i < 50 + COUNT_OF(long_rows); i++) {
        uint64_t columns = i < 50 ? i + 1 : long_rows[i - 50],
                 rows = 3 + (40000 + random_below(9000)) / columns;
        compare_norms(rows, columns, false, false);
        compare_norms(rows, columns, true, false);
        compare_norms(rows, columns, i % 2, true);
    }
}

// The second piece of a reply starts at a row that is not aligned to a word.
static void norms_agree_across_pieces(void **state) {
    (void)state;
    support_backend("gpu");
    compare_norms(150001, 3, false, false);
    compare_norms(150001, 5, true, false);
}

static void norms_agree_for_every_stored_type(void **state) {
    (void)state;
    support_backend("gpu");
    static const char *const types[] = {"|i1", "|u1", "<i2", ">u2", ">i4", "<u4",
                                        "<i8", ">u8", "<f2", ">f2", ">f4"};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        buffer file = {0};
        npy_write_header(&file, types[i / 2], 1000, 8);
        for (int word = 0; word < 1000 * (types[i / 2][2] - '0'); word++)
            buffer_add(&file, &(uint64_t){random_bits()}, 8);
        assert_backends_agree((trial){&norm_route, NULL, MEDIA_NPY, file.data, file.length,
                                      .query = {"dtype", i % 2 ? "float32" : "float64"}},
                              types[i / 2]);
        buffer_free(&file);
    }
}

static void add_json_rows(buffer *body, bool objects, uint64_t rows) {
    for (uint64_t i = 0; i < 3 * rows; i++) {
        buffer_add_string(body, i == 0 ? "[" : ",");
        buffer_repeat(body, ' ', random_below(3000) ? random_below(2) : random_below(9000));
        buffer_add_string(body, i % 3 ? "" : objects ? "{" : "[");
        if (objects)
            buffer_print(body, "\"%c\":", (char)('x' + (i + i / 3) % 3));
        buffer_print(body, "%.*g", (int)(1 + random_below(22)), (double)(int64_t)random_bits() * 1e-15);
        buffer_add_string(body, i % 3 < 2 ? "" : objects ? "}" : "]");
    }
    buffer_add_string(body, "]");
}

// With every pinned slab taken, the GPU's text goes through its contexts' staging buffers.
static void json_agrees_with_and_without_pinned_slabs(void **state) {
    (void)state;
    support_backend("gpu");
    slab held[128] = {0};
    problem fault;
    for (int pass = 0; pass < 4; pass++) {
        for (size_t i = 0; pass == 2 && i < COUNT_OF(held); i++)
            assert_true(slab_take(&held[i], &fault));
        buffer body = {0};
        add_json_rows(&body, pass % 2, 60000);
        assert_backends_agree((trial){&norm_route, .body = body.data}, body.data);
        buffer_free(&body);
    }
    for (size_t i = 0; i < COUNT_OF(held); i++)
        slab_return(&held[i]);
}

// Gives the number of threads.
static uint64_t add_launch(buffer *body, bool huge) {
    axes grid = {1 + random_below(huge ? INT32_MAX : 40), 1 + random_below(huge ? 65535 : 9),
                 1 + random_below(9)};
    axes block = {1 + random_below(33), 1 + random_below(7), 1 + random_below(4)};
    uint64_t chosen = random_below(SCHEME_COUNT + 2);
    buffer_print(body, "{\"grid\":[%lu,%lu,%lu],\"block\":[%lu,%lu,%lu]", grid.x, grid.y, grid.z, block.x,
                 block.y, block.z);
    if (chosen < SCHEME_COUNT)
        buffer_print(body, ",\"scheme\":\"%s\"", launch_scheme_names[chosen]);
    else
        buffer_print(body, ",\"extent\":[%lu,%lu,7],\"pitch\":%lu", 1 + random_below(grid.x * block.x),
                     grid.y * block.y, grid.x * block.x + 3);
    return axes_volume(grid) * axes_volume(block);
}

static void tables_agree(void **state) {
    (void)state;
    support_backend("gpu");
#define QUOTED(id, name, value) "," name
    static const char *const formats[] = {"json", "csv", "npy", "diagram"},
                             every_column[] = TABLE_COLUMNS(QUOTED);
    for (int i = 0; i < 48; i++) {
        buffer body = {0};
        uint64_t threads = add_launch(&body, i % 3 == 0);
        buffer_print(&body, ",\"offset\":%lu,\"limit\":%lu,\"format\":\"%s\",\"columns\":\"%s\"}",
                     random_below(threads), 1 + random_below(60000), formats[i % 4],
                     i % 5 < 2 ? every_column + 1 : "index");
        assert_backends_agree((trial){&map_route, .body = body.data}, body.data);
        buffer_free(&body);
    }
}

static void owners_agree(void **state) {
    (void)state;
    support_backend("gpu");
    for (int i = 0; i < 24; i++) {
        buffer body = {0};
        uint64_t threads = add_launch(&body, i % 3 == 0);
        buffer_print(&body, ",\"format\":\"%s\"", (const char *[]){"json", "csv", "npy"}[i / 2 % 3]);
        buffer_add_string(&body, i % 2 ? ",\"from_block\":0,\"indices\":[-1" : ",\"indices\":[0");
        for (uint64_t count = random_below(9000); count > 0; count--)
            buffer_print(&body, ",%lu", random_below(2 * threads) >> random_below(12));
        buffer_add_string(&body, "]}");
        assert_backends_agree((trial){&locate_route, .body = body.data}, body.data);
        buffer_free(&body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(norms_agree_for_every_row_length),
        cmocka_unit_test(norms_agree_across_pieces),
        cmocka_unit_test(norms_agree_for_every_stored_type),
        cmocka_unit_test(json_agrees_with_and_without_pinned_slabs),
        cmocka_unit_test(tables_agree),
        cmocka_unit_test(owners_agree),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
