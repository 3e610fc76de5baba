// Names and the scopes that give them meaning. Each name has a stack of bindings, innermost on top, and those
// of closed scopes are dropped when the name is next used.
#include "ptx/reader.h"

reader_name *reader_intern(ptx_reader *reader, const ptx_token *token) {
    return lookup_add(&reader->names, &reader->scratch, token->text, token->length, sizeof(reader_name));
}

const char *reader_text(ptx_reader *reader, const ptx_token *token) {
    reader_name *name = reader_intern(reader, token);
    if (!name->text)
        name->text = arena_text(reader->kept, token->text, token->length);
    return name->text;
}

ptx_token reader_numbered(ptx_reader *reader, const ptx_token *stem, uint32_t number) {
    reader_spend(reader, stem->length + sizeof(ptx_variable));
    const char *text = arena_print(&reader->scratch, "%.*s%u", (int)stem->length, stem->text, number);
    return (ptx_token){TOKEN_WORD, text, (uint32_t)strlen(text), stem->line, stem->place};
}

static reader_binding *innermost(reader_binding **stack) {
    while (*stack && (*stack)->scope->is_closed)
        *stack = (*stack)->hidden;
    return *stack;
}

static reader_binding *push(ptx_reader *reader, reader_binding **stack, const reader_scope *scope) {
    reader_binding *binding = ARENA_NEW(&reader->scratch, reader_binding, 1);
    *binding = (reader_binding){.hidden = *stack, .scope = scope, .ranges_seen = reader->range_count};
    return *stack = binding;
}

static reader_binding *declare(ptx_reader *reader, reader_binding **stack, const ptx_token *token) {
    const reader_binding *earlier = innermost(stack);
    if (earlier && earlier->scope == reader->scope)
        token_refuse(&reader->lexer, token->place, "%s is declared twice in one scope.",
                     token_quote(&reader->lexer, token));
    return push(reader, stack, reader->scope);
}

reader_binding *reader_bind(ptx_reader *reader, const ptx_token *token, ptx_operand meaning) {
    reader_name *name = reader_intern(reader, token);
    reader_binding *binding = declare(reader, &name->binding, token);
    binding->meaning = meaning;
    if (meaning.kind == OPERAND_VARIABLE)
        name->variable = meaning.id + 1;
    if (meaning.kind == OPERAND_VARIABLE || meaning.kind == OPERAND_LABEL)
        name->function = reader->scope->outer ? reader->function_id + 1 : 0;
    return binding;
}

reader_binding *reader_bind_range(ptx_reader *reader, const ptx_token *token, uint32_t count) {
    reader_binding *binding = declare(reader, &reader_intern(reader, token)->range, token);
    binding->meaning.kind = OPERAND_REGISTER;
    binding->range = count;
    reader->range_count++;
    return binding;
}

// A range's own name may end in digits, so %r12 is in %r<13> and also in %r1<3>.
static const reader_binding *find_range(ptx_reader *reader, const ptx_token *token) {
    const reader_binding *best = NULL;
    uint64_t number = 0, scale = 1;
    for (uint32_t stem = token->length - 1; stem && token_is_digit(token->text[stem]) && scale <= UINT32_MAX;
         stem--, scale *= 10) {
        number += scale * (uint64_t)(token->text[stem] - '0');
        reader_name *name = lookup_find(&reader->names, token->text, stem);
        if (!name || (token->text[stem] == '0' && scale > 1))
            continue;
        const reader_binding *range = innermost(&name->range);
        while (range && number >= range->range)
            range = range->hidden;
        if (range && (!best || range->scope->depth > best->scope->depth))
            best = range;
    }
    return best;
}

reader_binding *reader_find(ptx_reader *reader, const ptx_token *token) {
    reader_name *name = reader_intern(reader, token);
    reader_binding *binding = innermost(&name->binding);
    if (binding && binding->ranges_seen == reader->range_count)
        return binding;
    const reader_binding *range = find_range(reader, token);
    if (range && (!binding || range->scope->depth > binding->scope->depth)) {
        binding = push(reader, &name->binding, range->scope);
        binding->meaning = range->meaning;
        binding->bits = range->bits;
        binding->parts = range->parts;
    }
    if (binding)
        binding->ranges_seen = reader->range_count;
    return binding;
}

static bool resolve(ptx_reader *reader, const reader_reference *reference) {
    const reader_binding *binding = innermost(&reference->name->binding);
    if (!binding || binding->scope != reader->scope)
        return false;
    ptx_operand_kind kind = binding->meaning.kind;
    if (kind != OPERAND_LABEL && (reference->needs_label || (kind != OPERAND_LIST && kind != OPERAND_SINK)))
        return false;
    *reference->operand = binding->meaning;
    return true;
}

void reader_open_scope(ptx_reader *reader) {
    uint32_t depth = reader->scope ? reader->scope->depth + 1 : 0;
    if (depth > READER_DEEPEST)
        token_refuse(&reader->lexer, reader->lexer.token.text, "Scopes nest more than %d deep.",
                     READER_DEEPEST);
    reader_scope *scope = ARENA_NEW(&reader->scratch, reader_scope, 1);
    *scope = (reader_scope){reader->scope, depth, reader->references.count, false};
    reader->scope = scope;
}

void reader_close_scope(ptx_reader *reader) {
    reader_scope *scope = reader->scope;
    uint32_t left = scope->first_reference;
    for (uint32_t at = left; at < reader->references.count; at++) {
        const reader_reference *reference = &reader->references.items[at];
        if (resolve(reader, reference))
            continue;
        if (scope->depth == 1)
            token_refuse(&reader->lexer, reference->token.place, "%s is not %s in this scope.",
                         token_quote(&reader->lexer, &reference->token),
                         reference->needs_label ? "a label" : "declared");
        reader->references.items[left++] = *reference;
    }
    reader->references.count = left;
    scope->is_closed = true;
    reader->scope = scope->outer;
}
