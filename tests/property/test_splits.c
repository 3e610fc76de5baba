// A body gives one answer, wherever the network splits it and wherever the server cuts it into segments.
#include "support.h"

typedef struct {
    const route *route;
    const char *body;
    const char *wanted;    // in the reply, or the problem's pointer
    uint64_t line, column; // of the problem; any column if 0
} sample;

static const sample samples[] = {
    {&norm_route, "{\"vectors\":[[3,4,0],[1,-2,2],[2,3,6],[1e0,4.0,-8]]}", "\"norms\":[5,3,7,9]", 0, 0},
    {&norm_route,
     "\xEF\xBB\xBF {\r\n \"ord\" : Infinity,\r\n \"\\u0076ectors\" : [ [ 3 , \"-4\" ] ,\r\n [ NaN, null ] ] "
     "}\r\n",
     "\"norms\":[4,\"NaN\"]", 0, 0},
    {&norm_route, "[{\"x\":3,\"y\":4,\"z\":0}, {\"z\":2,\"y\":-2,\"x\":1} ,{ \"y\" : 6 , \"x\":2,\"z\":3 }]",
     "[5,3,7]", 0, 0},
    {&norm_route, "{\"z\":[0,2,6],\"dtype\":\"float32\",\"x\":[3,1,2],\"y\":[4,-2,3]}", "[5,3,7]", 0, 0},
    {&norm_route, "[[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1],[2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2]]", "16,\"norms\":[4,8]",
     0, 0},
    {&norm_route, "[[ ], [],[  ] ,[]]", "[0,0,0,0]", 0, 0},
    {&norm_route,
     "{\"x\":[2,1.00000005960464477539062500001,16777217,1.00000017881393432617187499999],\"dtype\":"
     "\"float32\"}",
     "[2,1.0000001,16777216,1.0000001]", 0, 0},
    {&locate_route, "{\"indices\":[1,\"9\",2e0, 3.0],\"grid\":2,\"block\":2}", "{\"index\":9,\"count\":0,", 0,
     0},
    {&norm_route, "{\"vectors\":[[1,2],\n[3,4],\n[5,6],[7 8]]}", "", 3, 10},
    {&norm_route, "{\"vectors\":[[1,2],\n[3,4],\n[5,6]],\n  \"ord\" 1}", "", 4, 9},
    {&norm_route, "{\"vectors\":[[1,2],[3,4],[5,6]],\"ord\":1,}", "", 1, 40},
    {&norm_route, "{\"vectors\":[[1,2],[3,4],[5,6],[7,", "", 1, 34},
    {&norm_route, "{\"vectors\":[[1,2],[3,4],\n[5,true],[7,8]]}", "/vectors/2/1", 2, 4},
    {&norm_route, "[{\"x\":1,\"y\":2},{\"x\":1,\"y\":2},{\"x\":1},{\"x\":1,\"y\":2}]", "/2", 1, 30},
    {&norm_route, "[[1,2],[3,4,55555555],[6,7]]", "/1", 1, 0},
    {&norm_route, "{\"x\":[1,2,3,4],\"y\":[1,2,1e999,4]}", "/y/2", 1, 25},
};

static void assert_answers(const sample *each, trial asked) {
    outcome got = support_call(asked);
    bool ok = each->line ? strcmp(got.fault.pointer, each->wanted) == 0 && got.fault.place.line == each->line &&
                               (!each->column || got.fault.place.column == each->column)
                         : !got.fault.code && strstr(got.reply.data, each->wanted);
    if (!ok)
        fail_msg("%s\nsplit at %zu, in segments of %zu: %s %s at %lu:%lu", each->body, asked.split,
                 asked.piece_bytes, got.fault.code ? got.fault.detail : got.reply.data, got.fault.pointer,
                 got.fault.place.line, got.fault.place.column);
    buffer_free(&got.reply);
}

static void json_may_be_split_at_any_offset_and_cut_at_any_size(void **backend_name) {
    for (const sample *each = samples; each < samples + COUNT_OF(samples); each++) {
        for (size_t at = 0; at <= strlen(each->body); at++) {
            assert_answers(each, (trial){each->route, *backend_name, .body = each->body, .split = at});
            assert_answers(each, (trial){each->route, *backend_name, .body = each->body, .piece_bytes = at});
        }
    }
}

static void npy_may_be_split_at_any_offset_and_cut_at_any_size(void **backend_name) {
    support_backend(*backend_name);
    buffer file = {0};
    npy_write_header(&file, "<i2", 3, 2);
    buffer_add(&file, (const int16_t[]){3, 4, -5, 12, 8, 15}, 12);
    const sample wanted = {&norm_route, "a .npy file", "[5,13,17]", 0, 0};
    for (size_t at = 0; at <= file.length; at++)
        assert_answers(&wanted, (trial){&norm_route, *backend_name, MEDIA_NPY, file.data, file.length, at,
                                        .piece_bytes = at % 13});
    buffer_free(&file);
}

static void two_npy_arrays_may_be_split_at_any_offset(void **backend_name) {
    support_backend(*backend_name);
    buffer file = {0};
    npy_write_header(&file, "<i8", 2, 0);
    buffer_add(&file, (const int64_t[]){2, 0}, 16);
    npy_write_header(&file, "<f8", 3, 0);
    buffer_add(&file, (const double[]){0.5, 1.5, 2.5}, 24);
    const sample wanted = {&gather_route, "two .npy arrays", "[2.5,0.5]", 0, 0};
    for (size_t at = 0; at <= file.length; at++)
        assert_answers(&wanted, (trial){&gather_route, *backend_name, MEDIA_NPY, file.data, file.length, at,
                                        .piece_bytes = at % 13, .query = {"grid", "1", "block", "2"}});
    buffer_free(&file);
}

// Long arrays are counted in blocks. Wherever in a block one ends, the array after it is not taken for more of
// it.
static void an_array_may_end_anywhere_in_a_block(void **state) {
    (void)state;
    for (size_t padding = 0; padding < 8400; padding += 1 + random_below(13)) {
        buffer body = {0};
        buffer_add_string(&body, "{\"x\":[3,");
        buffer_repeat(&body, '\n', padding);
        buffer_add_string(&body, "\"5\"],\"y\":[4,");
        buffer_repeat(&body, ' ', 9000);
        buffer_add_string(&body, "12]}");
        sample each = {&norm_route, body.data, "[5,13]", 0, 0};
        assert_answers(&each, (trial){&norm_route, .body = body.data, .split = random_below(body.length)});
        body.data[body.length - 3] = '!';
        each = (sample){&norm_route, body.data, "", 1 + padding, 9014 + (padding ? 0 : 8)};
        assert_answers(&each, (trial){&norm_route, .body = body.data});
        buffer_free(&body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(json_may_be_split_at_any_offset_and_cut_at_any_size),
        ON_BOTH_BACKENDS(two_npy_arrays_may_be_split_at_any_offset),
        ON_BOTH_BACKENDS(npy_may_be_split_at_any_offset_and_cut_at_any_size),
        cmocka_unit_test(an_array_may_end_anywhere_in_a_block),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
