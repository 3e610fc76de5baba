// Decimals in both directions, on both backends, with libc as the oracle.
// GRIDLENS_TEST_DECIMALS sets how many each test takes.
#include "support.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 50000 };

static uint64_t batches(void) {
    return (support_setting("GRIDLENS_TEST_DECIMALS", 200000) + BATCH - 1) / BATCH;
}

// Any finite number of the type, with more than their share of powers of two, short decimals and subnormals.
static double random_number(bool single) {
    int fraction_bits = single ? 23 : 52;
    uint64_t bits = random_below(single ? 0x7F800000 : DOUBLE_INFINITY);
    char text[40];
    switch (random_below(8)) {
    case 0:
        bits = (bits >> fraction_bits << fraction_bits) + random_below(2);
        break;
    case 1:
        bits >>= random_below(64);
        break;
    case 2:
    case 3:
        snprintf(text, sizeof text, "%lue%d", random_bits() >> random_below(64), (int)random_below(40) - 25);
        return single ? strtof(text, NULL) : strtod(text, NULL);
    default:
        break;
    }
    return single ? bits_to_float((uint32_t)bits) : bits_to_double(bits);
}

// Often exactly between two neighbours, or just to one side of that.
static void add_random_decimal(buffer *text, bool single) {
    double number = fmin(random_number(single), single ? FLT_MAX / 2 : DBL_MAX / 2);
    long double next = single ? nextafterf((float)number, INFINITY) : nextafter(number, INFINITY);
    long double middle = (number + next) / 2;
    buffer_add_string(text, random_below(2) ? "-" : "");
    switch (random_below(16)) {
    case 0:
        buffer_print(text, "%.*Le", random_below(16) ? 60 : 790, middle);
        break;
    case 1:
    case 2:
    case 3:
        buffer_print(text, "%.*LE", (int)(14 + random_below(12)), middle);
        break;
    case 4:
        buffer_print(text, "%.*Lf", (int)random_below(30), MIN(middle, 1e37L));
        break;
    case 5:
        buffer_print(text, "%lu", random_bits() >> random_below(64));
        break;
    case 6:
        buffer_print(text, "%llu%s", (random_bits() >> 10 | 1ULL << 53 | 1) << random_below(10),
                     random_below(2) ? ".0" : "");
        break;
    default:
        buffer_print(text, "%.*g", (int)(1 + random_below(18)), number);
    }
}

// The largest size in a row of one value is that value, so norms in binary show what was read.
static void check_reading(const char *backend_name, bool single) {
    support_backend(backend_name);
    for (uint64_t batch = batches(); batch > 0; batch--) {
        buffer body = {0};
        buffer_add_string(&body, "{\"x\":[");
        for (int i = 0; i < BATCH; i++) {
            add_random_decimal(&body, single);
            buffer_add_string(&body, i + 1 < BATCH ? "," : "]");
        }
        buffer_print(&body, ",\"ord\":\"inf\",\"format\":\"npy\",\"dtype\":\"float%d\"}", single ? 32 : 64);
        outcome got = support_call((trial){&norm_route, backend_name, .body = body.data});
        assert_string_equal(got.fault.detail, "");
        size_t size = single ? sizeof(float) : sizeof(double);
        const char *read = got.reply.data + got.reply.length - BATCH * size;
        for (char *at = strchr(body.data, '['), *end; *at != ']'; at = end, read += size) {
            float as_float = single ? fabsf(strtof(at + 1, &end)) : 0;
            double as_double = single ? 0 : fabs(strtod(at + 1, &end));
            if (memcmp(read, single ? (void *)&as_float : &as_double, size) != 0)
                fail_msg("misread %.*s", (int)(end - at - 1), at + 1);
        }
        buffer_free(&got.reply);
        buffer_free(&body);
    }
}

static bool reads_back(const char *text, double number, bool single) {
    return (single ? strtof(text, NULL) : strtod(text, NULL)) == number;
}

// Copies the significant digits, and counts them.
static int significant_digits(const char *text, char *digits) {
    int count = 0;
    for (; decimal_is_digit(*text) || *text == '.'; text++)
        if (*text != '.' && (count > 0 || *text != '0'))
            digits[count++] = *text;
    while (count > 0 && digits[count - 1] == '0')
        count--;
    digits[count] = '\0';
    return count;
}

static void check_written(const char *text, double number, bool single) {
    char digits[32], other[64], nearest[32];
    int count = significant_digits(text, digits);
    if (!reads_back(text, number, single))
        fail_msg("%.30s does not read back as %a", text, number);
    snprintf(other, sizeof other, "%.*e", MAX(count - 1, 0), number);
    significant_digits(other, nearest);
    if (reads_back(other, number, single) && strcmp(digits, nearest) != 0)
        fail_msg("%s is nearer than %.30s", other, text);
    // Any shorter decimal in the rounding interval would make one of the two on either side of ours lie in it
    // too.
    int exponent = (int)strtol(strchr(other, 'e') + 1, NULL, 10) - count + 2;
    for (uint64_t up = 0; count > 1 && up < 2; up++) {
        snprintf(other, sizeof other, "%llue%d", strtoull(digits, NULL, 10) / 10 + up, exponent);
        if (reads_back(other, number, single))
            fail_msg("%s is shorter than %.30s", other, text);
    }
}

static void check_writing(const char *backend_name, bool single) {
    support_backend(backend_name);
    for (uint64_t batch = batches(); batch > 0; batch--) {
        buffer file = {0};
        npy_write_header(&file, "<f8", BATCH, 1);
        size_t start = file.length;
        for (int i = 0; i < BATCH; i++)
            buffer_add(&file, &(double){random_number(single)}, sizeof(double));
        outcome got = support_call((trial){&norm_route, backend_name, MEDIA_NPY, file.data, file.length,
                                           .query = {"dtype", single ? "float32" : "float64"}});
        assert_string_equal(got.fault.detail, "");
        const char *at = strchr(got.reply.data, '[');
        for (size_t i = 0; i < BATCH; i++, at += 1 + strcspn(at + 1, ",]"))
            check_written(at + 1, bits_to_double(bytes_load(file.data + start + 8 * i)), single);
        assert_string_equal(at, "]");
        buffer_free(&got.reply);
        buffer_free(&file);
    }
}

static void doubles_are_read_as_strtod_does(void **backend_name) {
    check_reading(*backend_name, false);
}

static void floats_are_read_as_strtof_does(void **backend_name) {
    check_reading(*backend_name, true);
}

static void doubles_are_written_shortest_and_nearest(void **backend_name) {
    check_writing(*backend_name, false);
}

static void floats_are_written_shortest_and_nearest(void **backend_name) {
    check_writing(*backend_name, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(doubles_are_read_as_strtod_does),
        ON_BOTH_BACKENDS(floats_are_read_as_strtof_does),
        ON_BOTH_BACKENDS(doubles_are_written_shortest_and_nearest),
        ON_BOTH_BACKENDS(floats_are_written_shortest_and_nearest),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
