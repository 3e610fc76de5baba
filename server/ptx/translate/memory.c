// Instructions that touch memory, or that leave the code that can be followed.
#include "base/names.h"
#include "ptx/translate/instruction.h"

enum { MOST_ITEMS = 8 };

static const ptx_operand *item_of(const ptx_operand *data, unsigned which) {
    return data->kind == OPERAND_VECTOR && which < data->count ? &data->items[which] : data;
}

// False for a form that is not modelled.
static bool prepare(const instruction *op, const ptx_operand *address, access_request *wanted) {
    translator *t = op->t;
    wanted->count = instruction_has(op, "v2")   ? 2
                    : instruction_has(op, "v4") ? 4
                    : instruction_has(op, "v8") ? 8
                                                : 1;
    wanted->item_bytes = MIN(op->bits, 64) / 8;
    wanted->count *= op->bits > 64 ? 2 : 1;
    if (address->kind != OPERAND_ADDRESS || address->count != 1 || bits_count(op->bits) != 1 || op->bits < 8 ||
        op->bits > 128 || wanted->count * wanted->item_bytes > WIDEST_ACCESS || instruction_has(op, "async") ||
        instruction_has(op, "bulk"))
        return false;
    wanted->is_ordering =
        instruction_has(op, "acquire") || instruction_has(op, "release") || instruction_has(op, "acq_rel");
    wanted->is_volatile =
        wanted->kind != ACCESS_ATOMIC &&
        (wanted->is_ordering || instruction_has(op, "volatile") || instruction_has(op, "relaxed"));
    wanted->is_within_block =
        wanted->kind == ACCESS_ATOMIC && (instruction_has(op, "cta") || instruction_has(op, "cluster"));
    unsigned bits = wanted->address_bits = MAX(operand_bits(t, address->items), 32);
    value base = operand_read(t, address->items, bits);
    wanted->address = bits == 64 ? object_settle(t, base, address->value, true)
                                 : value_by(t, OP_ADD, bits, base, address->value);
    return true;
}

bool run_load(const instruction *op) {
    value items[MOST_ITEMS];
    access_request wanted = {ACCESS_READ, .items = items};
    const ptx_operand *data = instruction_operand(op, 0);
    if (!prepare(op, instruction_operand(op, 1), &wanted))
        return run_unmodelled(op);
    access_run(op->t, &wanted);
    if (op->bits > 64 || (data->kind == OPERAND_VECTOR ? data->count : 1) != wanted.count)
        return false;
    for (unsigned i = 0; i < wanted.count; i++)
        operand_write(
            op->t, item_of(data, i),
            value_resize(op->t, items[i], op->bits, operand_bits(op->t, item_of(data, i)), op->is_signed));
    return true;
}

static atomic_form form_of(const instruction *op, const ptx_operand *operand) {
    if (instruction_has(op, "cas") || instruction_has(op, "exch") || instruction_has(op, "inc") ||
        instruction_has(op, "dec"))
        return ATOMIC_OTHER;
    if (!op->type.kind || op->type.kind == 'f' || op->bits != 32)
        return ATOMIC_WIDE_OR_REAL;
    bool adds_one = instruction_has(op, "add") && operand_read(op->t, operand, op->bits).node == NODE_TRUE;
    return adds_one ? ATOMIC_COUNT : ATOMIC_INTEGER;
}

static bool change(const instruction *op, access_kind kind, unsigned address) {
    value items[MOST_ITEMS];
    access_request wanted = {kind, .items = items};
    if (!prepare(op, instruction_operand(op, address), &wanted))
        return false;
    wanted.form = kind == ACCESS_ATOMIC ? form_of(op, instruction_operand(op, address + 1)) : ATOMIC_OTHER;
    for (unsigned i = 0; i < wanted.count; i++)
        items[i] = kind == ACCESS_WRITE && op->bits <= 64
                       ? operand_read(op->t, item_of(instruction_operand(op, 1), i), op->bits)
                       : value_unknown(reason_for(op->t, REASON_OPERATION, op->text->opcode));
    access_run(op->t, &wanted);
    return true;
}

bool run_store(const instruction *op) {
    return change(op, ACCESS_WRITE, 0) || run_unmodelled(op);
}

bool run_atomic(const instruction *op) {
    if (!change(op, ACCESS_ATOMIC, flow_is_named(op->text, "atom")))
        return run_unmodelled(op);
    return instruction_operand(op, 0)->kind == OPERAND_REGISTER &&
           instruction_set(op, value_unknown(reason_for(op->t, REASON_ATOMIC, NULL)));
}

bool run_test_space(const instruction *op) {
    translator *t = op->t;
    target_set set = t->sets.items[instruction_read(op, 1, 64).targets];
    if (set.count != 1 || object_at(t, set.objects[0])->kind != OBJECT_BUFFER)
        return false;
    ptx_space space = t->g->code->buffers.items[object_at(t, set.objects[0])->buffer].space;
    return instruction_set(op, value_of(instruction_has(op, space == SPACE_SHARED   ? "shared"
                                                            : space == SPACE_GLOBAL ? "global"
                                                                                    : "const")));
}

bool run_unmodelled(const instruction *op) {
    translator *t = op->t;
    site_add_unmodelled(t, op->text->opcode);
    for (uint32_t i = 0; i < op->text->operand_count; i++) {
        const ptx_operand *address = &op->text->operands[i];
        if (address->kind == OPERAND_ADDRESS && address->count > 0)
            access_escape(t, operand_read(t, address->items, 64).targets,
                          reason_for(t, REASON_OPERATION, op->text->opcode));
    }
    return false;
}

// An assertion about data is taken at its word.
bool run_trap(const instruction *op) {
    translator *t = op->t;
    site_add(t, (program_site){.access = {.buffer = PROGRAM_NO_BUFFER, .kind = SITE_ASSERTION}}, NODE_FALSE,
             t->at.sure);
    return true;
}

static void forget_results(translator *t, const ptx_operand *results, uint32_t reason) {
    for (uint32_t i = 0; i < results->count; i++) {
        operand_write(t, &results->items[i], value_unknown(reason));
        if (results->items[i].kind == OPERAND_VARIABLE)
            access_escape(t, object_pointer(t, object_of_variable(t, results->items[i].id), 0).targets, reason);
    }
}

// A call that was not inlined.
bool run_call(const instruction *op) {
    static const char *const harmless[] = {"vprintf", "malloc", "free", NULL};
    translator *t = op->t;
    flow_call call = flow_read_call(op->text);
    const ptx_function *callee =
        call.target.kind == OPERAND_FUNCTION ? &t->module->functions.items[call.target.id] : NULL;
    const char *name = !callee            ? "a call through a pointer"
                       : callee->has_body ? "deep recursion"
                                          : callee->symbol;
    if (strcmp(name, "__assertfail") == 0)
        return run_trap(op);
    uint32_t reason = reason_for(t, REASON_OPERATION, name);
    int known = names_find(harmless, name);
    if (known >= 0) {
        LIST_ADD(&t->g->code->memory, t->g->code->calls,
                 (program_call){t->g->line, known ? harmless[known] : "printf"});
    } else {

        site_add_unmodelled(t, name);
        for (uint32_t i = 0; i < call.arguments.count; i++)
            if (call.arguments.items[i].kind == OPERAND_VARIABLE)
                access_escape(t, private_targets(t, object_of_variable(t, call.arguments.items[i].id)), reason);
    }
    forget_results(t, &call.results, reason);
    return true;
}
