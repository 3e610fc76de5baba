// Numbers and constant expressions, which have C's operators and 64 bits.
#include "ptx/reader.h"

#include <stdlib.h>

typedef struct {
    ptx_operand_kind kind;
    uint64_t bits;
    bool is_unsigned;
} constant;

#define PAIR(first, second) ((first) | (second) << 8)

static constant integer(uint64_t bits, bool is_unsigned) {
    return (constant){OPERAND_INTEGER, bits, is_unsigned};
}

static constant real(double value) {
    constant result = {.kind = OPERAND_DOUBLE};
    memcpy(&result.bits, &value, sizeof value);
    return result;
}

double reader_real(const ptx_operand *number) {
    union {
        uint64_t bits;
        double value;
    } wide = {number->value};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)number->value};
    return number->kind == OPERAND_DOUBLE   ? wide.value
           : number->kind == OPERAND_SINGLE ? narrow.value
                                            : (double)(int64_t)number->value;
}

static bool parse_digits(const char *at, const char *end, unsigned base, uint64_t *value) {
    *value = 0;
    if (at >= end)
        return false;
    for (; at < end; at++) {
        unsigned digit = token_is_digit(*at) ? (unsigned)(*at - '0')
                         : *at >= 'A'        ? (unsigned)((*at | 0x20) - 'a' + 10)
                                             : base;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return true;
}

static bool parse_number(ptx_lexer *lexer, const ptx_token *token, constant *number) {
    const char *at = token->text, *end = at + token->length;
    int prefix = token->length > 1 && at[0] == '0' ? at[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        number->kind = prefix == 'f' ? OPERAND_SINGLE : OPERAND_DOUBLE;
        return token->length == (prefix == 'f' ? 10 : 18) && parse_digits(at + 2, end, 16, &number->bits);
    }
    bool has_suffix = (end[-1] | 0x20) == 'u', has_prefix = prefix == 'x' || prefix == 'b';
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : at[0] == '0' ? 8 : 10;
    uint64_t bits = 0;
    if (parse_digits(has_prefix ? at + 2 : at, end - has_suffix, base, &bits)) {
        *number = integer(bits, has_suffix || bits > INT64_MAX);
        return true;
    }
    char *text = arena_text(lexer->memory, at, token->length), *rest = NULL;
    *number = real(strtod(text, &rest));
    return !has_prefix && !*rest && strpbrk(text, ".eE");
}

static constant read_number(ptx_lexer *lexer) {
    ptx_token token = token_expect_kind(lexer, TOKEN_NUMBER, "a number");
    constant number = {0};
    if (!parse_number(lexer, &token, &number))
        token_refuse(lexer, token.text, "%s is not a number that PTX allows.", token_quote(lexer, &token));
    return number;
}

static uint64_t whole(ptx_lexer *lexer, const char *at, constant number) {
    if (number.kind != OPERAND_INTEGER)
        token_refuse(lexer, at, "PTX needs an integer here.");
    return number.bits;
}

static constant read_expression(ptx_lexer *lexer, int depth);

static constant read_unary(ptx_lexer *lexer, int depth) {
    const char *at = lexer->token.text;
    if (depth > READER_DEEPEST)
        token_refuse(lexer, at, "This expression nests more than %d deep.", READER_DEEPEST);
    if (token_accept(lexer, "WARP_SZ"))
        return integer(32, false);
    if (token_accept(lexer, "+"))
        return read_unary(lexer, depth + 1);
    if (token_accept(lexer, "!"))
        return integer(!whole(lexer, at, read_unary(lexer, depth + 1)), false);
    if (token_accept(lexer, "~"))
        return integer(~whole(lexer, at, read_unary(lexer, depth + 1)), true);
    if (token_accept(lexer, "-")) {
        constant number = read_unary(lexer, depth + 1);
        uint64_t sign = 1ULL << (number.kind == OPERAND_SINGLE ? 31 : 63);
        number.bits = number.kind == OPERAND_INTEGER ? -number.bits : number.bits ^ sign;
        return number;
    }
    if (!token_accept(lexer, "("))
        return read_number(lexer);
    bool is_unsigned = token_accept(lexer, ".u64");
    if (is_unsigned || token_accept(lexer, ".s64")) {
        token_expect(lexer, ")");
        return integer(whole(lexer, at, read_unary(lexer, depth + 1)), is_unsigned);
    }
    constant inner = read_expression(lexer, depth + 1);
    token_expect(lexer, ")");
    return inner;
}

static int operator_of(const ptx_token *token) {
    return token->kind != TOKEN_MARK ? 0
           : token->length == 1      ? *token->text
                                     : PAIR(token->text[0], token->text[1]);
}

static int precedence(int operation) {
    static const int levels[][4] = {{PAIR('|', '|')},
                                    {PAIR('&', '&')},
                                    {'|'},
                                    {'^'},
                                    {'&'},
                                    {PAIR('=', '='), PAIR('!', '=')},
                                    {'<', '>', PAIR('<', '='), PAIR('>', '=')},
                                    {PAIR('<', '<'), PAIR('>', '>')},
                                    {'+', '-'},
                                    {'*', '/', '%'}};
    if (!operation || operation == ',' || operation == ';')
        return 0;
    for (int level = 0; level < (int)COUNT_OF(levels); level++)
        for (int at = 0; at < 4; at++)
            if (levels[level][at] == operation)
                return level + 1;
    return 0;
}

static constant combine_reals(ptx_lexer *lexer, const ptx_token *mark, constant left, constant right) {
    double a = reader_real(&(ptx_operand){.kind = left.kind, .value = left.bits});
    double b = reader_real(&(ptx_operand){.kind = right.kind, .value = right.bits});
    int operation = operator_of(mark);
    if (operation != '+' && operation != '-' && operation != '*' && operation != '/')
        token_refuse(lexer, mark->text, "%s needs integers.", token_quote(lexer, mark));
    return real(operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b);
}

static constant divide(ptx_lexer *lexer, const ptx_token *mark, uint64_t a, uint64_t b, bool is_unsigned) {
    if (!b)
        token_refuse(lexer, mark->text, "This constant is divided by zero.");
    if (*mark->text == '%') // which PTX defines on unsigned values
        return integer(a % b, true);
    if (is_unsigned)
        return integer(a / b, true);
    return integer(b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b), false);
}

static constant combine(ptx_lexer *lexer, const ptx_token *mark, constant left, constant right) {
    if (left.kind != OPERAND_INTEGER || right.kind != OPERAND_INTEGER)
        return combine_reals(lexer, mark, left, right);
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (operator_of(mark)) {
    case '+':
        return integer(a + b, is_unsigned);
    case '-':
        return integer(a - b, is_unsigned);
    case '*':
        return integer(a * b, is_unsigned);
    case '&':
        return integer(a & b, is_unsigned);
    case '|':
        return integer(a | b, is_unsigned);
    case '^':
        return integer(a ^ b, is_unsigned);
    case PAIR('<', '<'):
        return integer(a << (b & 63), left.is_unsigned);
    case PAIR('>', '>'):
        return integer(left.is_unsigned ? a >> (b & 63) : (uint64_t)((int64_t)a >> (b & 63)), left.is_unsigned);
    case '<':
        return integer(is_less, false);
    case '>':
        return integer(!is_less && a != b, false);
    case PAIR('<', '='):
        return integer(is_less || a == b, false);
    case PAIR('>', '='):
        return integer(!is_less, false);
    case PAIR('=', '='):
        return integer(a == b, false);
    case PAIR('!', '='):
        return integer(a != b, false);
    case PAIR('&', '&'):
        return integer(a && b, false);
    case PAIR('|', '|'):
        return integer(a || b, false);
    default:
        return divide(lexer, mark, a, b, is_unsigned);
    }
}

static constant read_binary(ptx_lexer *lexer, int above, int depth) {
    constant left = read_unary(lexer, depth);
    for (int level; (level = precedence(operator_of(&lexer->token))) > above;) {
        ptx_token mark = token_take(lexer);
        left = combine(lexer, &mark, left, read_binary(lexer, level, depth + 1));
    }
    return left;
}

static constant read_expression(ptx_lexer *lexer, int depth) {
    const char *at = lexer->token.text;
    constant condition = read_binary(lexer, 0, depth);
    if (!token_accept(lexer, "?"))
        return condition;
    constant chosen = read_expression(lexer, depth + 1);
    token_expect(lexer, ":");
    constant other = read_expression(lexer, depth + 1);
    return whole(lexer, at, condition) ? chosen : other;
}

ptx_operand reader_constant(ptx_lexer *lexer) {
    constant number = read_expression(lexer, 0);
    return (ptx_operand){.kind = number.kind, .value = number.bits};
}

uint64_t reader_integer(ptx_lexer *lexer) {
    const char *at = lexer->token.text;
    return whole(lexer, at, read_expression(lexer, 0));
}

uint32_t reader_count(ptx_lexer *lexer) {
    const char *at = lexer->token.text;
    uint64_t count = whole(lexer, at, read_number(lexer));
    if (count > UINT32_MAX)
        token_refuse(lexer, at, "This number must fit in 32 bits.");
    return (uint32_t)count;
}
