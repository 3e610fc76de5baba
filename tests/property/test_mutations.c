// Mutated bodies are malformed exactly when Jansson says so, and what is accepted has the values that Jansson
// read. GRIDLENS_TEST_MUTATIONS sets how many.
#include "support.h"

#include <stdlib.h>

static const char *const seeds[] = {
    "{\"vectors\":[[1,2.5,-3e2],[0,-0.25,4E+1],[7,8,9]],\"ord\":1}",
    "{ \"dtype\" : \"float64\" ,\n \"vectors\" : [ [ 10 , 0.5 ] ,\n [ null , \"7\" ] ] }",
    "[{\"x\":1,\"y\":2,\"z\":3},{\"z\":-4.5,\"x\":0,\"y\":6e-1}]",
    "{\"x\":[1,20],\"y\":[3.5,4],\"z\":[-5,6]}",
    "[[],[]]",
    "[12,0.5,-7e1]",
    "[[1],[2],[3]]",
};

static size_t mutate(char *body) {
    static const char alphabet[] = "[[]]{},,,::\"\"\\ \n\t0019.-+eExyz/tu\x01\xC3";
    size_t length = (size_t)(stpcpy(body, seeds[random_below(COUNT_OF(seeds))]) - body);
    for (uint64_t edits = 1 + random_below(3); edits > 0 && length > 1; edits--) {
        size_t at = random_below(length), span = 1 + random_below(6);
        span = MIN(span, length - at);
        uint64_t kind = random_below(16);
        if (kind < 5) {
            memmove(body + at, body + at + 1, length-- - at);
        } else if (kind < 15) {
            size_t added = kind < 9 ? 0 : kind < 13 ? 1 : span;
            memmove(body + at + added, body + at, length + 1 - at);
            length += added;
            if (kind < 13)
                body[at] = alphabet[random_below(sizeof alphabet - 1)];
        } else {
            body[length = at + 1] = '\0';
        }
    }
    return length;
}

// Jansson's own rendering of what it read has no mutation left in its spelling.
static void assert_same_as_rewritten(const json_t *document, const outcome *got, const char *body) {
    char *rewritten = json_dumps(document, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_INDENT(1));
    outcome wanted = support_call((trial){&norm_route, .body = rewritten});
    if (!wanted.fault.code || !got->fault.code)
        support_assert_same(&wanted, got, body);
    buffer_free(&wanted.reply);
    free(rewritten);
}

static void check_mutant(const char *backend_name, const char *body, size_t counts[3]) {
    outcome got = support_call((trial){&norm_route, backend_name, .body = body});
    json_error_t error;
    json_t *document =
        json_loads(body, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    // Jansson stops at a repeated key or a number out of range, which the contract calls invalid, not
    // malformed.
    bool is_undecided = !document && (json_error_code(&error) == json_error_duplicate_key ||
                                      json_error_code(&error) == json_error_numeric_overflow);
    if (is_undecided ? !got.fault.code : (got.fault.code == PROBLEM_MALFORMED_JSON) != !document)
        fail_msg("%s\nJansson: %s\nwe: %s", body, document ? "valid" : error.text, got.fault.detail);
    if (got.fault.code == PROBLEM_MALFORMED_JSON)
        assert_true(got.fault.place.line > 0 && got.fault.place.offset <= strlen(body));
    if (document)
        assert_same_as_rewritten(document, &got, body);
    counts[!got.fault.code ? 0 : document ? 1 : 2]++;

    // Cut into small segments, a body may be refused for another of its faults, but is never accepted.
    outcome cut =
        support_call((trial){&norm_route, backend_name, .body = body, .piece_bytes = 1 + random_below(12)});
    if (!got.fault.code || !cut.fault.code)
        support_assert_same(&got, &cut, body);
    buffer_free(&cut.reply);
    buffer_free(&got.reply);
    json_decref(document);
}

static void mutants_are_judged_as_jansson_judges_them(void **backend_name) {
    uint64_t total = support_setting("GRIDLENS_TEST_MUTATIONS", 20000);
    size_t counts[3] = {0}; // accepted, invalid, malformed
    for (uint64_t i = 0; i < total; i++) {
        char body[256];
        mutate(body);
        check_mutant(*backend_name, body, counts);
    }
    assert_true(counts[0] > total / 50 && counts[1] > total / 50 && counts[2] > total / 50);
}

static void damaged_npy_files_are_read_or_refused(void **state) {
    (void)state;
    size_t refused = 0, total = 5000;
    for (size_t i = 0; i < total; i++) {
        buffer file = {0};
        npy_write_header(&file, "<f4", 2, 3);
        buffer_add(&file, (const float[]){1, 2, 3, 4, 5, 6}, 24);
        for (uint64_t edits = 1 + random_below(2); edits > 0; edits--)
            file.data[random_below(72)] = "0123468(),'{}[fiu<>L \x01\xFF"[random_below(24)];
        size_t length = random_below(8) ? file.length : 1 + random_below(file.length);
        outcome got = support_call((trial){&norm_route, NULL, MEDIA_NPY, file.data, .length = length});
        assert_true(!got.fault.code || got.fault.code == PROBLEM_MALFORMED_NPY ||
                    got.fault.code == PROBLEM_INVALID_REQUEST);
        refused += got.fault.code != PROBLEM_NONE;
        buffer_free(&got.reply);
        buffer_free(&file);
    }
    assert_in_range(refused, total / 2, total - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(mutants_are_judged_as_jansson_judges_them),
        cmocka_unit_test(damaged_npy_files_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
