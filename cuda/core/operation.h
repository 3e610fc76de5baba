// The operations that users' code is translated into. Constant folding, the interpreter and generated
// kernels all evaluate this one table.
#ifndef GRIDLENS_CORE_OPERATION_H
#define GRIDLENS_CORE_OPERATION_H

#include "core/portable.h"

// Operands and results are `bits` wide, with zeros above. A comparison gives 0 or 1, and each stands beside its
// opposite. No operation traps, because idle threads evaluate them too.
#define OPERATIONS(X)                                                                                          \
    X(EQ, a == b)                                                                                              \
    X(NE, a != b)                                                                                              \
    X(LT_U, operation_below(a, b, bits))                                                                       \
    X(GE_U, !operation_below(a, b, bits))                                                                      \
    X(LT_S, operation_below(a ^ sign, b ^ sign, bits))                                                         \
    X(GE_S, !operation_below(a ^ sign, b ^ sign, bits))                                                        \
    X(FLOAT_EQ, operation_real(a, bits) == operation_real(b, bits))                                            \
    X(FLOAT_LT, operation_real(a, bits) < operation_real(b, bits))                                             \
    X(ADD, (a + b) & mask)                                                                                     \
    X(MUL, (bits <= 32 ? (uint64_t)(uint32_t)a * (uint32_t)b : a * b) & mask)                                  \
    X(AND, (a & b))                                                                                            \
    X(OR, a | b)                                                                                               \
    X(XOR, a ^ b)                                                                                              \
    X(SUB, (a - b) & mask)                                                                                     \
    X(MUL_HIGH, operation_high_product(a, b))                                                                  \
    X(DIV_U, operation_quotient(a, b, bits))                                                                   \
    X(DIV_S, operation_signed_quotient(a, b, bits))                                                            \
    X(SHL, b < bits ? (a << (b & 63)) & mask : 0)                                                              \
    X(SHR_U, b < bits ? a >> (b & 63) : 0)                                                                     \
    X(SHR_S, (uint64_t)((int64_t)((a ^ sign) - sign) >> (b < 63 ? b : 63)) & mask)                             \
    X(SELECT, a ? b : c)                                                                                       \
    X(NARROW, (a & mask))                                                                                      \
    X(WIDEN_U, a)                                                                                              \
    X(WIDEN_S, (a ^ sign) - sign)                                                                              \
    X(COUNT_BITS, (uint64_t)bits_count(a))                                                                     \
    X(LEADING_ZEROS, a ? (uint64_t)bits_leading_zeros(a) + bits - 64 : bits)                                   \
    X(FLOAT_ADD, operation_round(operation_real(a, bits) + operation_real(b, bits), bits))                     \
    X(FLOAT_MUL, operation_round(operation_real(a, bits) * operation_real(b, bits), bits))                     \
    X(FLOAT_DIV, operation_round(operation_real(a, bits) / operation_real(b, bits), bits))                     \
    X(FLOAT_FMA, operation_fused(a, b, c, bits))                                                               \
    X(FLOAT_SQRT, operation_round(sqrt(operation_real(a, bits)), bits))                                        \
    X(FLOAT_NEAREST, operation_round(rint(operation_real(a, bits)), bits))                                     \
    X(FLOAT_FLOOR, operation_round(floor(operation_real(a, bits)), bits))                                      \
    X(FLOAT_CEIL, operation_round(ceil(operation_real(a, bits)), bits))                                        \
    X(FLOAT_TRUNC, operation_round(trunc(operation_real(a, bits)), bits))                                      \
    X(FLOAT_RESIZE, operation_round(operation_real(a, bits == 32 ? 64 : 32), bits))                            \
    X(FLOAT_OF_S, bits == 32 ? bits_of_float((float)(int64_t)a) : bits_of_double((double)(int64_t)a))          \
    X(FLOAT_OF_U, bits == 32 ? bits_of_float((float)a) : bits_of_double((double)a))                            \
    X(FLOAT_TO_S, operation_to_signed(operation_real(a, bits)))                                                \
    X(FLOAT_TO_U, operation_to_unsigned(operation_real(a, bits)))

#define OPERATION_ID(id, result) OP_##id,
typedef enum { OPERATIONS(OPERATION_ID) OPERATION_COUNT } operation;

CORE bool operation_is_comparison(unsigned code) {
    return code <= OP_FLOAT_LT;
}

// Processors compare narrow numbers faster as signed ones.
CORE bool operation_below(uint64_t a, uint64_t b, unsigned bits) {
    return bits <= 32 ? (int64_t)a < (int64_t)b : a < b;
}

CORE uint64_t operation_high_product(uint64_t a, uint64_t b) {
    return (uint64_t)((uint128)a * b >> 64);
}

// Division by zero gives the dividend.
CORE uint64_t operation_quotient(uint64_t a, uint64_t b, unsigned bits) {
    b += b == 0;
    if (bits > 32)
        return a / b;
#ifdef __CUDA_ARCH__
    return (uint32_t)a / (uint32_t)b;
#else

    // CPUs have vector division only for floating point, where a quotient of such small numbers floors exactly.
    const double shift = 4503599627370496.0;
    const uint64_t high = bits_of_double(shift);
    double quotient = (bits_to_double(high | a) - shift) / (bits_to_double(high | b) - shift);
    return bits_of_double(floor(quotient) + shift) ^ high;
#endif
}

CORE uint64_t operation_signed_quotient(uint64_t a, uint64_t b, unsigned bits) {
    uint64_t mask = bits_mask(bits), a_sign = 0 - (a >> (bits - 1)), b_sign = 0 - (b >> (bits - 1));
    uint64_t size = operation_quotient(((a ^ a_sign) - a_sign) & mask, ((b ^ b_sign) - b_sign) & mask, bits);
    return ((size ^ a_sign ^ b_sign) - (a_sign ^ b_sign)) & mask;
}

// Floats are computed as doubles. For one sum, product, quotient or root, rounding twice changes nothing.
CORE double operation_real(uint64_t a, unsigned bits) {
    return bits == 32 ? (double)bits_to_float((uint32_t)a) : bits_to_double(a);
}

// Processors differ in the NaNs that they make, so there is just one here.
CORE uint64_t operation_round(double real, unsigned bits) {
    if (real != real)
        return bits_mask(bits - 1);
    return bits == 32 ? bits_of_float((float)real) : bits_of_double(real);
}

CORE uint64_t operation_fused(uint64_t a, uint64_t b, uint64_t c, unsigned bits) {
    if (bits == 64)
        return operation_round(fma(bits_to_double(a), bits_to_double(b), bits_to_double(c)), bits);
    return operation_round(
        fmaf(bits_to_float((uint32_t)a), bits_to_float((uint32_t)b), bits_to_float((uint32_t)c)), bits);
}

CORE uint64_t operation_to_signed(double real) {
    const double end = 9223372036854775808.0;
    return (uint64_t)(real >= end ? INT64_MAX : real > -end ? (int64_t)real : real < 0 ? INT64_MIN : 0);
}

CORE uint64_t operation_to_unsigned(double real) {
    return real >= 18446744073709551616.0 ? ~0ULL : real > 0 ? (uint64_t)real : 0;
}

CORE uint64_t operation_apply(unsigned code, unsigned bits, uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t mask = bits_mask(bits), sign = 1ULL << (bits - 1);
#define OPERATION_CASE(id, result)                                                                             \
    case OP_##id:                                                                                              \
        return (uint64_t)(result);
    switch (code) {
        OPERATIONS(OPERATION_CASE)
    default:
        return 0;
    }
}

#endif
