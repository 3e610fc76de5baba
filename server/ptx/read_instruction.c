// Labels, instructions and their operands.
#include "ptx/reader.h"

// The instructions whose operands have a syntax of their own.
typedef enum { FORM_PLAIN, FORM_BRANCH, FORM_CALL, FORM_TAKES_ADDRESS, FORM_VIDEO } operand_form;

static bool has_stem(const char *opcode, const char *stem) {
    size_t length = strlen(stem);
    return strncmp(opcode, stem, length) == 0 && (!opcode[length] || opcode[length] == '.');
}

static operand_form form_of(const char *opcode) {
    if (has_stem(opcode, "mov") || has_stem(opcode, "cvta"))
        return FORM_TAKES_ADDRESS;
    if (has_stem(opcode, "bra"))
        return FORM_BRANCH;
    if (has_stem(opcode, "call"))
        return FORM_CALL;
    return *opcode == 'v' && !has_stem(opcode, "vote") ? FORM_VIDEO : FORM_PLAIN;
}

static void push(ptx_reader *reader, ptx_operand operand) {
    LIST_ADD(&reader->scratch, reader->operands, operand);
}

// Moves the top of the stack, from `first` on, into the module. A label that is still to be found has its
// reference's position plus one as its `count`.
static ptx_operand gather(ptx_reader *reader, ptx_operand_kind kind, uint32_t first) {
    uint32_t count = reader->operands.count - first;
    ptx_operand *items =
        reader_keep(reader, count ? reader->operands.items + first : NULL, count, sizeof *items);
    for (uint32_t at = 0; at < count; at++)
        if (items[at].kind == OPERAND_LABEL)
            reader->references.items[items[at].count - 1].operand = &items[at];
    reader->operands.count = first;
    return (ptx_operand){.kind = kind, .count = count, .items = items};
}

static ptx_operand refer(ptx_reader *reader, const ptx_token *token, bool needs_label) {
    reader_reference reference = {NULL, *token, reader_intern(reader, token), needs_label};
    LIST_ADD(&reader->scratch, reader->references, reference);
    return (ptx_operand){.kind = OPERAND_LABEL, .count = reader->references.count};
}

static ptx_operand register_part(ptx_reader *reader, reader_binding *binding, uint32_t part) {
    if (!binding->is_numbered) {
        binding->is_numbered = true;
        binding->meaning.id = reader->function.register_bits.count;
        for (uint32_t at = 0; at < binding->parts; at++)
            LIST_ADD(reader->kept, reader->function.register_bits, binding->bits);
    }
    return (ptx_operand){.kind = OPERAND_REGISTER, .id = binding->meaning.id + part};
}

static ptx_operand whole_register(ptx_reader *reader, reader_binding *binding) {
    if (binding->parts == 1)
        return register_part(reader, binding, 0);
    uint32_t first = reader->operands.count;
    for (uint32_t part = 0; part < binding->parts; part++)
        push(reader, register_part(reader, binding, part));
    return gather(reader, OPERAND_VECTOR, first);
}

// Reads v.x, or the r.b0 of a video instruction. None if what precedes the dot is not a register.
static ptx_operand selected_register(ptx_reader *reader, const ptx_token *token, operand_form form) {
    const char *dot = memchr(token->text, '.', token->length);
    ptx_token stem = *token;
    stem.length = dot ? (uint32_t)(dot - token->text) : 0;
    reader_binding *binding = dot ? reader_find(reader, &stem) : NULL;
    if (!binding || binding->meaning.kind != OPERAND_REGISTER)
        return (ptx_operand){0};
    if (binding->parts == 1 && form == FORM_VIDEO)
        return register_part(reader, binding, 0);
    static const char letters[] = "xyzwrgba";
    const char *letter = token->length == stem.length + 2 ? strchr(letters, dot[1]) : NULL;
    if (!letter || binding->parts == 1 || (letter - letters) % 4 >= binding->parts)
        token_refuse(&reader->lexer, dot, "%s has no such part.", token_quote(&reader->lexer, &stem));
    return register_part(reader, binding, (uint32_t)(letter - letters) % 4);
}

// None if it can only be a label.
static ptx_operand meaning_of(ptx_reader *reader, const ptx_token *token, operand_form form) {
    if (token_is(token, "_"))
        return (ptx_operand){.kind = OPERAND_SINK};
    reader_binding *binding = reader_find(reader, token);
    if (binding) {
        ptx_operand_kind kind = binding->meaning.kind;
        if (kind == OPERAND_REGISTER)
            return whole_register(reader, binding);
        return kind == OPERAND_VARIABLE || kind == OPERAND_FUNCTION ? binding->meaning : (ptx_operand){0};
    }
    ptx_operand part = selected_register(reader, token, form);
    if (part.kind == OPERAND_NONE && *token->text == '%')
        return (ptx_operand){.kind = OPERAND_SPECIAL, .name = reader_text(reader, token)};
    return part;
}

static bool at_name(const ptx_lexer *lexer) {
    return lexer->token.kind == TOKEN_WORD && !token_is(&lexer->token, "WARP_SZ");
}

static uint64_t read_offset(ptx_lexer *lexer) {
    return token_is(&lexer->token, "+") || token_is(&lexer->token, "-") ? reader_integer(lexer) : 0;
}

// Takes the ! of a predicate, or the - of a video instruction's register, but not that of a constant.
static bool accept_before_name(ptx_lexer *lexer, const char *mark) {
    if (!token_is(&lexer->token, mark))
        return false;
    ptx_lexer ahead = *lexer;
    token_take(&ahead);
    if (!at_name(&ahead))
        return false;
    *lexer = ahead;
    return true;
}

static ptx_operand read_value(ptx_reader *reader, operand_form form, bool may_be_label) {
    ptx_lexer *lexer = &reader->lexer;
    bool is_negated = accept_before_name(lexer, "!");
    if (form == FORM_VIDEO)
        accept_before_name(lexer, "-");
    if (!at_name(lexer)) {
        if (lexer->token.kind != TOKEN_NUMBER && lexer->token.kind != TOKEN_WORD &&
            (lexer->token.kind != TOKEN_MARK || !strchr("+-~!(", *lexer->token.text)))
            token_unexpected(lexer, "an operand");
        return reader_constant(lexer);
    }
    ptx_token token = token_take(lexer);
    ptx_operand value = form == FORM_BRANCH ? (ptx_operand){0} : meaning_of(reader, &token, form);
    if (value.kind == OPERAND_NONE && may_be_label && !is_negated)
        return refer(reader, &token, form == FORM_BRANCH);
    if (value.kind == OPERAND_NONE)
        token_refuse(lexer, token.text, "%s is not declared in this scope.", token_quote(lexer, &token));
    value.is_negated = is_negated;
    return value;
}

static ptx_operand read_group(ptx_reader *reader, ptx_operand_kind kind, const char *closer) {
    ptx_lexer *lexer = &reader->lexer;
    uint32_t first = reader->operands.count;
    if (kind != OPERAND_LIST || !token_is(&lexer->token, closer)) {
        do
            push(reader, read_value(reader, FORM_PLAIN, false));
        while (token_accept(lexer, ","));
    }
    token_expect(lexer, closer);
    return gather(reader, kind, first);
}

static ptx_operand read_address(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    uint32_t first = reader->operands.count;
    push(reader, read_value(reader, FORM_PLAIN, false));
    uint64_t offset = read_offset(lexer);
    while (token_accept(lexer, ","))
        push(reader, token_accept(lexer, "{") ? read_group(reader, OPERAND_VECTOR, "}")
                                              : read_value(reader, FORM_PLAIN, false));
    token_expect(lexer, "]");
    token_accept(lexer, ".unified");
    ptx_operand address = gather(reader, OPERAND_ADDRESS, first);
    address.value = offset;
    return address;
}

// What may follow a variable: name+8, or name[2], which is an address to all but mov and cvta.
static ptx_operand read_displacement(ptx_reader *reader, ptx_operand variable, operand_form form) {
    ptx_lexer *lexer = &reader->lexer;
    bool is_indexed = token_accept(lexer, "[");
    uint64_t offset = is_indexed
                          ? reader_integer(lexer) * reader->module->variables.items[variable.id].item_bytes
                          : read_offset(lexer);
    if (is_indexed)
        token_expect(lexer, "]");
    if (is_indexed && form != FORM_TAKES_ADDRESS) {
        push(reader, variable);
        variable = gather(reader, OPERAND_ADDRESS, reader->operands.count - 1);
    }
    variable.value = offset;
    return variable;
}

static ptx_operand read_operand(ptx_reader *reader, operand_form form) {
    ptx_lexer *lexer = &reader->lexer;
    if (token_accept(lexer, "["))
        return read_address(reader);
    if (form == FORM_CALL && token_accept(lexer, "("))
        return read_group(reader, OPERAND_LIST, ")");
    ptx_operand operand =
        token_accept(lexer, "{") ? read_group(reader, OPERAND_VECTOR, "}") : read_value(reader, form, true);
    if (operand.kind == OPERAND_VARIABLE)
        return read_displacement(reader, operand, form);
    if (operand.kind == OPERAND_LABEL || !token_accept(lexer, "|"))
        return operand;
    push(reader, operand);
    push(reader, read_value(reader, form, false));
    return gather(reader, OPERAND_PAIR, reader->operands.count - 2);
}

static ptx_operand read_branch_targets(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    uint32_t first = reader->operands.count;
    do {
        ptx_token token = token_expect_kind(lexer, TOKEN_WORD, "a label");
        if (!token_accept(lexer, "<")) {
            push(reader, refer(reader, &token, true));
            continue;
        }
        for (uint32_t number = 0, count = reader_count(lexer); number < count; number++) {
            ptx_token numbered = reader_numbered(reader, &token, number);
            push(reader, refer(reader, &numbered, true));
        }
        token_expect(lexer, ">");
    } while (token_accept(lexer, ","));
    token_expect(lexer, ";");
    return gather(reader, OPERAND_LIST, first);
}

static void read_label(ptx_reader *reader, const ptx_token *token) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_operand meaning = {.kind = OPERAND_LABEL, .id = reader->instructions.count};
    if (token_accept(lexer, ".branchtargets")) {
        meaning = read_branch_targets(reader);
    } else if (token_accept(lexer, ".callprototype") || token_accept(lexer, ".calltargets")) {
        meaning = (ptx_operand){.kind = OPERAND_SINK};
        token_skip_statement(lexer);
    }
    reader_bind(reader, token, meaning);
}

static ptx_operand read_guard(ptx_reader *reader) {
    const char *at = reader->lexer.token.text;
    ptx_operand guard = read_value(reader, FORM_PLAIN, false);
    if (guard.kind != OPERAND_REGISTER || reader->function.register_bits.items[guard.id] != 1)
        token_refuse(&reader->lexer, at, "A guard must be a register that is declared with .reg .pred.");
    return guard;
}

void reader_statement(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_instruction instruction = {.line = reader->source_name ? reader->place : lexer->token.line};
    if (token_accept(lexer, "@"))
        instruction.guard = read_guard(reader);
    ptx_token word = token_expect_kind(lexer, TOKEN_WORD, "an instruction");
    if (instruction.guard.kind == OPERAND_NONE && token_accept(lexer, ":")) {
        read_label(reader, &word);
        return;
    }
    instruction.opcode = reader_text(reader, &word);
    while (lexer->token.kind == TOKEN_DIRECTIVE) { // ptxas allows space before a modifier
        ptx_token modifier = token_take(lexer);
        reader_spend(reader, strlen(instruction.opcode));
        instruction.opcode =
            arena_print(reader->kept, "%s%.*s", instruction.opcode, (int)modifier.length, modifier.text);
    }
    operand_form form = form_of(instruction.opcode);
    if (!token_is(&lexer->token, ";")) {
        do
            push(reader, read_operand(reader, form));
        while (token_accept(lexer, ","));
    }
    token_expect(lexer, ";");
    ptx_operand operands = gather(reader, OPERAND_LIST, 0);
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    LIST_ADD(&reader->scratch, reader->instructions, instruction);
}
