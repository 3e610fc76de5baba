// The spelling of numbers in replies, and of whole numbers in requests.
#include "support.h"

#include "json/fields.h"

#include <float.h>
#include <stdio.h>

static void doubles_use_an_exponent_only_when_long(void **state) {
    (void)state;
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0, "0"},
        {5, "5"},
        {0.1, "0.1"},
        {1200, "1200"},
        {1e14, "100000000000000"},
        {1e15, "1e+15"},
        {0.0001, "0.0001"},
        {0.00001, "1e-5"},
        {12.5, "12.5"},
        {1e23, "1e+23"},
        {5e-324, "5e-324"},
        {DBL_MAX, "1.7976931348623157e+308"},
        {123456789012345.67, "123456789012345.67"},
        {0.00012345678901234567, "0.00012345678901234567"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[DECIMAL_LONGEST_DOUBLE + DECIMAL_WRITE_AHEAD];
        *decimal_write_double(text, cases[i].number) = '\0';
        assert_string_equal(text, cases[i].text);
    }
}

static void integers_are_written_as_printf_does_and_quoted_past_2_53(void **state) {
    (void)state;
    for (int i = 0; i < 100000; i++) {
        int64_t size = i < 57   ? (int64_t)power_of_ten(i / 3) + i % 3 - 1
                       : i < 60 ? (1LL << 53) + i - 58
                                : (int64_t)(random_bits() >> (1 + random_below(63)));
        int64_t number = random_below(4) ? size : -size;
        char text[24 + DECIMAL_WRITE_AHEAD], wanted[24];
        snprintf(wanted, sizeof wanted, size >= 1LL << 53 ? "\"%ld\"" : "%ld", number);
        *decimal_write_json_integer(text, number) = '\0';
        assert_string_equal(text, wanted);
    }
}

static void whole_numbers_are_read_exactly_in_any_spelling(void **state) {
    (void)state;
    static const struct {
        const char *text;
        decimal_fit fit;
        int64_t number;
    } cases[] = {
        {"256", DECIMAL_WHOLE, 256},
        {" 256.0 ", DECIMAL_WHOLE, 256},
        {"2.56e2", DECIMAL_WHOLE, 256},
        {"25600E-2", DECIMAL_WHOLE, 256},
        {"256.0000000000000000000000000", DECIMAL_WHOLE, 256},
        {"0e999", DECIMAL_WHOLE, 0},
        {"-3", DECIMAL_WHOLE, -3},
        {"9223372036854775807", DECIMAL_WHOLE, INT64_MAX},
        {"9223372036854775808", DECIMAL_TOO_LARGE, 0},
        {"18446744073709551617", DECIMAL_TOO_LARGE, 0},
        {"1e19", DECIMAL_TOO_LARGE, 0},
        {"2.5", DECIMAL_FRACTION, 0},
        {"256.0000000000000000000000001", DECIMAL_FRACTION, 0},
        {"1e-30", DECIMAL_FRACTION, 0},
        {"024", DECIMAL_FRACTION, 0},
        {"12 3", DECIMAL_FRACTION, 0},
        {"", DECIMAL_FRACTION, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t number = 0;
        assert_int_equal(fields_parse_integer(cases[i].text, strlen(cases[i].text), &number), cases[i].fit);
        if (cases[i].fit == DECIMAL_WHOLE)
            assert_int_equal(number, cases[i].number);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_use_an_exponent_only_when_long),
        cmocka_unit_test(integers_are_written_as_printf_does_and_quoted_past_2_53),
        cmocka_unit_test(whole_numbers_are_read_exactly_in_any_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
