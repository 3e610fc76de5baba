// The table of PTX instructions. One that is not here gives unknown results, and if it has an address it may do
// anything there.
#include "ptx/translate/instruction.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    instruction_routine *run;
    unsigned code;
    unsigned real_code; // if not 0, its operation on floats
    bool takes_any_type;
} instruction_row;

// In alphabetical order. Those with neither a routine nor an operation touch no buffer.
static const instruction_row rows[] = {
    {"abs", .run = run_absolute},
    {"add", run_add, OP_ADD, .real_code = OP_FLOAT_ADD},
    {"alloca", run_unmodelled, .takes_any_type = true},
    {"and", run_binary, .code = OP_AND},
    {"atom", run_atomic, .takes_any_type = true},
    {"bar", run_barrier, .takes_any_type = true},
    {"barrier", run_barrier, .takes_any_type = true},
    {"bfe", .run = run_extract_bits},
    {"bfi", .run = run_insert_bits},
    {"bfind", .run = run_find_bit},
    {"bra", run_unmodelled, .takes_any_type = true},
    {"brev", .run = run_reverse_bits},
    {"brx", run_unmodelled, .takes_any_type = true},
    {"call", run_call, .takes_any_type = true},
    {"clz", run_count_bits, .code = OP_LEADING_ZEROS},
    {"copysign", .run = run_copy_sign},
    {"cvt", .run = run_convert},
    {"cvta", .run = run_move},
    {"div", run_divide, OP_DIV_U, .real_code = OP_FLOAT_DIV},
    {"fence", run_fence, .takes_any_type = true},
    {"fma", .real_code = OP_FLOAT_FMA},
    {"isspacep", run_test_space, .takes_any_type = true},
    {"ld", run_load, .takes_any_type = true},
    {"ldu", run_load, .takes_any_type = true},
    {"lop3", .run = run_logic_table},
    {"mad", run_multiply, OP_ADD, .real_code = OP_FLOAT_FMA},
    {"mad24", run_multiply, .code = OP_ADD},
    {"max", run_extreme, .code = OP_GE_U},
    {"membar", run_fence, .takes_any_type = true},
    {"min", run_extreme, .code = OP_LT_U},
    {"mov", .run = run_move},
    {"mul", run_multiply, OP_MUL, .real_code = OP_FLOAT_MUL},
    {"mul24", run_multiply, .code = OP_MUL},
    {"neg", .run = run_negate},
    {"not", .run = run_invert},
    {"or", run_binary, .code = OP_OR},
    {"popc", run_count_bits, .code = OP_COUNT_BITS},
    {.name = "prefetch"},
    {.name = "prefetchu"},
    {"prmt", .run = run_permute},
    {"rcp", .real_code = OP_FLOAT_DIV},
    {"red", run_atomic, .takes_any_type = true},
    {"rem", run_divide, .code = OP_SUB},
    {"selp", .run = run_select},
    {"set", run_compare, .code = OP_SELECT},
    {"setp", .run = run_compare},
    {"shf", .run = run_funnel_shift},
    {"shfl", .run = run_shuffle},
    {"shl", run_shift, .code = OP_SHL},
    {"shr", run_shift, .code = OP_SHR_U},
    {"sqrt", .real_code = OP_FLOAT_SQRT},
    {"st", run_store, .takes_any_type = true},
    {"sub", run_binary, OP_SUB, .real_code = OP_FLOAT_ADD},
    {.name = "suld"},
    {.name = "suq"},
    {"tcgen05", run_unmodelled, .takes_any_type = true},
    {.name = "tex"},
    {.name = "tld4"},
    {"trap", run_trap, .takes_any_type = true},
    {.name = "txq"},
    {"vote", .run = run_vote},
    {"wgmma", run_unmodelled, .takes_any_type = true},
    {"xor", run_binary, .code = OP_XOR},
};

static int compare_name(const void *opcode, const void *row) {
    const char *name = ((const instruction_row *)row)->name;
    size_t length = strcspn(opcode, ".");
    int order = strncmp(opcode, name, length);
    return order ? order : -(name[length] != '\0');
}

bool instruction_has(const instruction *op, const char *modifier) {
    size_t length = strlen(modifier);
    for (const char *at = op->text->opcode; (at = strchr(at, '.'));)
        if (strncmp(++at, modifier, length) == 0 && strchr(".:", at[length]))
            return true;
    return false;
}

const ptx_operand *instruction_operand(const instruction *op, unsigned which) {
    static const ptx_operand none = {.kind = OPERAND_NONE};
    return which < op->text->operand_count ? &op->text->operands[which] : &none;
}

value instruction_read(const instruction *op, unsigned which, unsigned bits) {
    return operand_read(op->t, instruction_operand(op, which), bits);
}

bool instruction_set(const instruction *op, value result) {
    operand_write(op->t, instruction_operand(op, 0), result);
    return true;
}

bool instruction_set_pair(const instruction *op, value first, value second) {
    const ptx_operand *pair = instruction_operand(op, 0);
    if (pair->kind != OPERAND_PAIR || pair->count != 2)
        return instruction_set(op, first);
    operand_write(op->t, &pair->items[0], first);
    operand_write(op->t, &pair->items[1], second);
    return true;
}

// Packed and narrow floats, and 128 bits, have a size but no kind. A word that is no type has neither.
static number_type read_type(const char *word, size_t length) {
    if (length == 4 && memcmp(word, "pred", 4) == 0)
        return (number_type){'p', 1};
    size_t letters = strcspn(word, "0123456789");
    if (letters >= length || letters > 2 || !strchr("busfte", *word))
        return (number_type){0};
    char *end = NULL;
    unsigned long bits = strtoul(word + letters, &end, 10);
    bool is_plain = letters == 1 && end == word + length &&
                    (bits == 32 || bits == 64 || (*word != 'f' && (bits == 8 || bits == 16)));
    if (is_plain && strchr("busf", *word))
        return (number_type){*word, (unsigned)bits};
    return (number_type){0, *word == 'e' || bits > 128 || bits < 8 ? 8 : (unsigned)bits << (*end == 'x')};
}

static void read_types(instruction *op) {
    for (const char *at = op->text->opcode; (at = strchr(at, '.')) && !op->source.bits;) {
        at++;
        *(op->type.bits ? &op->source : &op->type) = read_type(at, strcspn(at, "."));
    }
    op->bits = op->type.bits;
    op->is_signed = op->type.kind == 's';
}

static void forget(translator *t, const ptx_operand *results, value unknown) {
    operand_write(t, results, unknown);
    for (uint32_t i = 0; results->kind > OPERAND_ADDRESS && i < results->count; i++)
        forget(t, &results->items[i], unknown);
}

static bool has_address(const ptx_instruction *text) {
    for (uint32_t i = 0; i < text->operand_count; i++)
        if (text->operands[i].kind == OPERAND_ADDRESS)
            return true;
    return false;
}

// An operation on data is unknown because of the data, which is the more useful thing to say.
static value unknown_result(const instruction *op) {
    value result = value_unknown(reason_for(op->t, REASON_OPERATION, op->text->opcode));
    for (uint32_t i = op->text->operand_count; i-- > 1;) {
        value source =
            op->text->operands[i].kind == OPERAND_REGISTER ? instruction_read(op, i, 64) : value_of(NODE_FALSE);
        result.reason = source.unknown == NODE_TRUE && source.reason ? source.reason : result.reason;
    }
    return result;
}

void instruction_run(translator *t, const ptx_instruction *text) {
    const instruction_row *row = bsearch(text->opcode, rows, COUNT_OF(rows), sizeof *rows, compare_name);
    instruction op = {t, text, .code = row ? row->code : 0};
    read_types(&op);
    bool is_modelled = op.type.kind && (op.source.kind || !op.source.bits) && !instruction_has(&op, "sat");
    if (row && row->real_code && op.type.kind == 'f') {
        if (is_modelled && real_arithmetic(&op, row->real_code))
            return;
    } else if (row && row->run && (row->takes_any_type || is_modelled) && row->run(&op)) {
        return;
    }
    if (!row && has_address(text))
        run_unmodelled(&op);
    forget(t, instruction_operand(&op, 0), unknown_result(&op));
}
