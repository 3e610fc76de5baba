// The outline of a PTX module: its directives, and its functions with their scopes.
#include "ptx/reader.h"

enum { LONGEST_TEXT = 1 << 30, ALLOWANCE_PER_BYTE = 8, LEAST_ALLOWANCE = 1 << 20 };

void *reader_keep(ptx_reader *reader, const void *items, size_t count, size_t size) {
    void *copy = arena_take(reader->kept, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void reader_spend(ptx_reader *reader, uint64_t bytes) {
    if (bytes > reader->allowance)
        token_refuse(&reader->lexer, reader->lexer.token.text, "This stands for more data than can be read.");
    reader->allowance -= bytes;
}

static bool accept_linkage(ptx_lexer *lexer, bool *is_extern) {
    *is_extern = token_accept(lexer, ".extern");
    return *is_extern || token_accept(lexer, ".visible") || token_accept(lexer, ".weak") ||
           token_accept(lexer, ".common");
}

// The directives that may stand both in a function and outside one.
static bool accept_common_directive(ptx_reader *reader, bool is_extern) {
    ptx_lexer *lexer = &reader->lexer;
    if (token_accept(lexer, ".loc"))
        reader_loc(reader);
    else if (reader_at_declaration(reader))
        reader_declaration(reader, is_extern);
    else if (token_accept(lexer, ".pragma"))
        token_skip_statement(lexer);
    else if (token_accept(lexer, ".file"))
        reader_file(reader);
    else
        return token_accept(lexer, ";");
    return true;
}

static void read_body(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    reader->instructions.count = reader->place = 0;
    reader->places_before_function = reader->places.count;
    reader_open_scope(reader);
    while (reader->scope->depth > 1) {
        bool is_extern = false;
        if (lexer->token.kind == TOKEN_WORD || token_is(&lexer->token, "@")) {
            reader_statement(reader);
        } else if (token_accept(lexer, "{")) {
            reader_open_scope(reader);
        } else if (token_accept(lexer, "}")) {
            reader_close_scope(reader);
        } else {
            accept_linkage(lexer, &is_extern);
            if (!accept_common_directive(reader, is_extern))
                token_unexpected(lexer, "an instruction, a declaration or '}'");
        }
    }
    ptx_function *function = &reader->function;
    function->has_body = true;
    function->instructions.count = function->instructions.capacity = reader->instructions.count;
    function->instructions.items =
        reader_keep(reader, reader->instructions.items, reader->instructions.count, sizeof(ptx_instruction));
}

static void read_parameters(ptx_reader *reader, bool are_results) {
    ptx_lexer *lexer = &reader->lexer;
    if (!token_accept(lexer, "(") || token_accept(lexer, ")"))
        return;
    if (lexer->token.kind == TOKEN_WORD)
        token_refuse(
            lexer, lexer->token.text,
            "PTX needs '.param' here. If a viewer has demangled the names, turn that off and copy it again.");
    do {
        uint32_t id = reader_parameter(reader);
        if (are_results)
            LIST_ADD(reader->kept, reader->function.results, id);
        else
            LIST_ADD(reader->kept, reader->function.parameters, id);
    } while (token_accept(lexer, ","));
    token_expect(lexer, ")");
}

static void read_extent(ptx_lexer *lexer, uint32_t extent[3]) {
    extent[0] = reader_count(lexer);
    for (int axis = 1; axis < 3; axis++)
        extent[axis] = token_accept(lexer, ",") ? reader_count(lexer) : 1;
}

static bool accept_hint(ptx_lexer *lexer) {
    static const char *const hints[] = {".minnctapersm",   ".maxnctapersm",      ".maxnreg",
                                        ".maxclusterrank", ".noreturn",          ".explicitcluster",
                                        ".abi_preserve",   ".blocksareclusters", ".abi_preserve_control"};
    for (size_t at = 0; at < COUNT_OF(hints); at++) {
        if (!token_accept(lexer, hints[at]))
            continue;
        if (lexer->token.kind == TOKEN_NUMBER)
            reader_count(lexer);
        return true;
    }
    return false;
}

static void read_tuning(ptx_lexer *lexer, ptx_function *function) {
    for (;;) {
        if (token_accept(lexer, ".maxntid"))
            read_extent(lexer, function->most_threads);
        else if (token_accept(lexer, ".reqntid"))
            read_extent(lexer, function->required_threads);
        else if (token_accept(lexer, ".reqnctapercluster"))
            read_extent(lexer, function->cluster);
        else if (token_accept(lexer, ".pragma"))
            token_skip_statement(lexer);
        else if (!accept_hint(lexer))
            return;
    }
}

static uint32_t declare_function(ptx_reader *reader, const ptx_token *token) {
    const reader_binding *earlier = reader_find(reader, token);
    if (earlier && earlier->meaning.kind == OPERAND_FUNCTION)
        return earlier->meaning.id;
    uint32_t id = LIST_ADD(reader->kept, reader->module->functions, (ptx_function){0});
    reader_bind(reader, token, (ptx_operand){.kind = OPERAND_FUNCTION, .id = id});
    return id;
}

// Results come before the name, but belong to a scope inside the name's. So they are read second.
static void read_signature(ptx_reader *reader, ptx_token *name) {
    ptx_lexer *lexer = &reader->lexer;
    if (token_accept(lexer, ".attribute"))
        token_skip_parentheses(lexer);
    ptx_lexer results = *lexer;
    if (token_is(&lexer->token, "("))
        token_skip_parentheses(lexer);
    *name = token_expect_kind(lexer, TOKEN_WORD, "a function's name");
    reader->function.symbol = reader_text(reader, name);
    reader->function_id = declare_function(reader, name);
    reader_open_scope(reader);
    ptx_lexer parameters = *lexer;
    *lexer = results;
    read_parameters(reader, true);
    *lexer = parameters;
    read_parameters(reader, false);
    read_tuning(lexer, &reader->function);
}

static void read_function(ptx_reader *reader, bool is_kernel) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_token name;
    reader->function = (ptx_function){.is_kernel = is_kernel};
    read_signature(reader, &name);
    ptx_function *function = &reader->module->functions.items[reader->function_id];
    if (token_accept(lexer, "{")) {
        if (function->has_body)
            token_refuse(lexer, name.text, "%s is defined twice.", token_quote(lexer, &name));
        read_body(reader);
    } else if (!token_accept(lexer, ";") && lexer->token.kind != TOKEN_DIRECTIVE) {
        token_unexpected(lexer, "'{' or ';'");
    }
    reader_close_scope(reader);
    if (!function->has_body)
        *function = reader->function;
}

static void read_alias(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    for (int side = 0; side < 2; side++) {
        ptx_token name = token_expect_kind(lexer, TOKEN_WORD, "a function's name");
        const reader_binding *binding = reader_find(reader, &name);
        if (!binding || binding->meaning.kind != OPERAND_FUNCTION)
            token_refuse(lexer, name.text, "%s is not declared as a function.", token_quote(lexer, &name));
        LIST_ADD(&reader->scratch, reader->aliases, binding->meaning.id);
        token_expect(lexer, side ? ";" : ",");
    }
}

static void apply_aliases(ptx_reader *reader) {
    ptx_function *functions = reader->module->functions.items;
    for (uint32_t at = 0; at < reader->aliases.count; at += 2) {
        ptx_function *alias = &functions[reader->aliases.items[at]],
                     same = functions[reader->aliases.items[at + 1]];
        reader_spend(reader, (uint64_t)same.instructions.count + same.locals.count + same.parameters.count);
        same.symbol = alias->symbol;
        *alias = same;
    }
}

static void read_directive(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    const char *at = lexer->token.text;
    bool is_extern = false;
    accept_linkage(lexer, &is_extern);
    if (token_accept(lexer, ".version")) {
        token_expect_kind(lexer, TOKEN_NUMBER, "a version such as 8.0");
    } else if (token_accept(lexer, ".target")) {
        do
            token_expect_kind(lexer, TOKEN_WORD, "a target such as sm_80");
        while (token_accept(lexer, ","));
    } else if (token_accept(lexer, ".address_size")) {
        if (reader_count(lexer) != 64)
            token_refuse(lexer, at, "Only PTX with .address_size 64 is supported. Compile it for 64 bits.");
    } else if (token_is(&lexer->token, ".entry") || token_is(&lexer->token, ".func")) {
        read_function(reader, token_take(lexer).text[1] == 'e');
    } else if (token_accept(lexer, ".section")) {
        reader_section(reader);
    } else if (token_accept(lexer, ".alias")) {
        read_alias(reader);
    } else if (!accept_common_directive(reader, is_extern)) {
        token_unexpected(lexer, "a function, a variable or a directive");
    }
}

static bool starts_with(const ptx_lexer *lexer, const char *magic) {
    return (size_t)(lexer->end - lexer->start) >= strlen(magic) &&
           memcmp(lexer->start, magic, strlen(magic)) == 0;
}

static bool contains(const ptx_lexer *lexer, const char *text) {
    return memmem(lexer->start, (size_t)(lexer->end - lexer->start), text, strlen(text));
}

// Takes the first token, and says what the text is if it is not PTX.
static void recognise(ptx_lexer *lexer) {
    if (starts_with(lexer, "\177ELF") || starts_with(lexer, "\x50\xED\x55\xBA"))
        token_refuse(
            lexer, lexer->start,
            "This is a cubin or another binary, not PTX. Get its PTX with nvcc -ptx or cuobjdump -ptx.");
    token_take(lexer);
    const char *at = lexer->token.text;
    if (lexer->token.kind == TOKEN_DIRECTIVE)
        return;
    if (contains(lexer, "\\n.version"))
        token_refuse(lexer, at, "The PTX has \\n written out in place of its line ends. It was escaped twice.");
    if (lexer->token.kind == TOKEN_END)
        token_refuse(lexer, at, "The PTX is empty.");
    if (contains(lexer, "/*0000*/"))
        token_refuse(lexer, at,
                     "This is machine code (SASS), not PTX. Get PTX with nvcc -ptx or cuobjdump -ptx.");
    if (lexer->token.kind == TOKEN_NUMBER && contains(lexer, ".entry"))
        token_refuse(lexer, at, "Remove the line numbers that were copied with the PTX.");
    if (contains(lexer, "\n.version"))
        token_refuse(lexer, at, "PTX begins with .version. Remove the text before that line.");
    if (contains(lexer, "__global__") || contains(lexer, "__device__") || contains(lexer, "#include"))
        token_refuse(lexer, at, "This is CUDA C++, not PTX. Send it as source, or compile it with nvcc -ptx.");
    token_refuse(lexer, at, "This is not PTX, which begins with .version and not with %s.",
                 token_quote(lexer, &lexer->token));
}

static void read_module(void *context) {
    ptx_reader *reader = context;
    ptx_lexer *lexer = &reader->lexer;
    if (starts_with(lexer, "\xEF\xBB\xBF"))
        lexer->next = lexer->start += 3;
    while (lexer->end > lexer->start && !lexer->end[-1]) // NVRTC counts its terminator in the size
        lexer->end--;
    recognise(lexer);
    reader_open_scope(reader);
    while (lexer->token.kind != TOKEN_END)
        read_directive(reader);
    reader_assign_lines(reader);
    reader_attach_debug(reader);
    apply_aliases(reader);
}

// Either arena may refuse, so each needs somewhere to return to.
static void read_with_scratch(void *context) {
    ptx_reader *reader = context;
    if (!arena_try(&reader->scratch, read_module, reader, reader->kept->fault))
        arena_refuse(reader->kept);
}

bool ptx_read(ptx_module *module, const char *text, size_t length, const char *source_name, problem *fault) {
    if (length > LONGEST_TEXT)
        return problem_set(fault, PROBLEM_TOO_MUCH_WORK, "PTX may have at most %d bytes.", LONGEST_TEXT);
    text = length ? text : "";
    ptx_reader reader = {.lexer = {text, text, text + length, .line = 1, .memory = &reader.scratch},
                         .module = module,
                         .kept = &module->memory,
                         .source_name = source_name,
                         .allowance = LEAST_ALLOWANCE + ALLOWANCE_PER_BYTE * length};
    bool is_read = arena_try(&module->memory, read_with_scratch, &reader, fault);
    arena_free(&reader.scratch);
    return is_read;
}

void ptx_free(ptx_module *module) {
    arena_free(&module->memory);
    *module = (ptx_module){0};
}
