// Turns .loc and .file into lines of the user's source.
#include "ptx/reader.h"

typedef struct {
    uint32_t file, line, column;
} position;

static const char *last_component(const char *start, const char *end) {
    while (end > start && end[-1] != '/' && end[-1] != '\\')
        end--;
    return end;
}

void reader_file(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    uint64_t file = reader_count(lexer);
    ptx_token path = token_expect_kind(lexer, TOKEN_STRING, "a file's name in quotes");
    if (lexer->token.kind == TOKEN_STRING) // clang gives the directory apart
        path = token_take(lexer);
    while (token_accept(lexer, ",")) // its time and size
        reader_integer(lexer);
    if (!reader->source_name)
        return;
    const char *end = path.text + path.length - 1, *name = last_component(path.text + 1, end);
    const char *wanted = last_component(reader->source_name, strchr(reader->source_name, 0));
    if (token_is(&(ptx_token){.text = name, .length = (uint32_t)(end - name)}, wanted))
        lookup_add(&reader->users_files, &reader->scratch, &file, sizeof file, 0);
}

bool reader_is_users_file(const ptx_reader *reader, uint64_t file) {
    return lookup_find(&reader->users_files, &file, sizeof file);
}

static position read_position(ptx_lexer *lexer) {
    position at = {0};
    at.file = reader_count(lexer);
    at.line = reader_count(lexer);
    at.column = reader_count(lexer);
    return at;
}

// An inlined_at gives only the nearest caller. That caller's own is on the last .loc with its position.
void reader_loc(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    position at = read_position(lexer), caller = {0};
    while (token_accept(lexer, ",")) {
        if (token_accept(lexer, "inlined_at")) {
            caller = read_position(lexer);
            continue;
        }
        token_expect(lexer, "function_name");
        if (!token_accept(lexer, ".debug_str"))
            token_expect_kind(lexer, TOKEN_WORD, "a label");
        if (token_accept(lexer, "+"))
            reader_count(lexer);
    }
    if (!reader->source_name)
        return;
    const uint32_t *found =
        caller.file ? lookup_find(&reader->places_by_position, &caller, sizeof caller) : NULL;
    bool is_in_function = found && *found > reader->places_before_function;
    reader_place place = {at.file, at.line, caller.file, caller.line, is_in_function ? *found : 0};
    uint32_t id = LIST_ADD(&reader->scratch, reader->places, place) + 1;
    *(uint32_t *)lookup_add(&reader->places_by_position, &reader->scratch, &at, sizeof at, sizeof id) = id;
    if (at.line)
        reader->place = id;
}

// NVRTC's DWARF leaves out a function's own shared variables, so where they are named has to tell whose they
// are.
static void claim_shared_variables(ptx_reader *reader, const ptx_instruction *instruction) {
    for (uint32_t at = 0; at < instruction->operand_count; at++) {
        const ptx_operand *operand = &instruction->operands[at];
        operand = operand->kind == OPERAND_ADDRESS ? operand->items : operand;
        if (operand->kind != OPERAND_VARIABLE)
            continue;
        ptx_variable *variable = &reader->module->variables.items[operand->id];
        if (variable->space == SPACE_SHARED &&
            reader_is_users_file(reader, reader->places.items[instruction->line - 1].file))
            variable->is_users = true;
    }
}

void reader_assign_lines(ptx_reader *reader) {
    if (!reader->source_name)
        return;
    uint32_t *lines = ARENA_NEW(&reader->scratch, uint32_t, reader->places.count + 1ULL), id = 1;
    LIST_EACH(place, reader->places) {
        lines[id++] = place->line && reader_is_users_file(reader, place->file) ? place->line
                      : place->caller_line && reader_is_users_file(reader, place->caller_file)
                          ? place->caller_line
                          : lines[place->caller];
    }
    LIST_EACH(function, reader->module->functions) {
        LIST_EACH(instruction, function->instructions) {
            if (instruction->line)
                claim_shared_variables(reader, instruction);
            instruction->line = lines[instruction->line];
        }
    }
}
