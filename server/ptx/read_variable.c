// Declarations of registers, variables and parameters, with their initialisers.
#include "ptx/mangling.h"
#include "ptx/reader.h"

enum { MOST_DIMENSIONS = 16 };
static const uint64_t largest_variable = 1ULL << 48;

static const struct {
    const char *name;
    ptx_space space;
} spaces[] = {{".param", SPACE_PARAMETER}, {".local", SPACE_LOCAL},    {".shared", SPACE_SHARED},
              {".global", SPACE_GLOBAL},   {".const", SPACE_CONSTANT}, {".tex", SPACE_GLOBAL}};

typedef struct {
    const char *name;
    ptx_type_kind kind;
    uint8_t bits;
} item_type;

static const item_type item_types[] = {
    {".b32", TYPE_OPAQUE, 32},     {".b64", TYPE_OPAQUE, 64},       {".b8", TYPE_OPAQUE, 8},
    {".b16", TYPE_OPAQUE, 16},     {".b128", TYPE_OPAQUE, 128},     {".pred", TYPE_BOOL, 1},
    {".u8", TYPE_UNSIGNED, 8},     {".u16", TYPE_UNSIGNED, 16},     {".u32", TYPE_UNSIGNED, 32},
    {".u64", TYPE_UNSIGNED, 64},   {".s8", TYPE_SIGNED, 8},         {".s16", TYPE_SIGNED, 16},
    {".s32", TYPE_SIGNED, 32},     {".s64", TYPE_SIGNED, 64},       {".f16", TYPE_FLOAT, 16},
    {".f32", TYPE_FLOAT, 32},      {".f64", TYPE_FLOAT, 64},        {".bf16", TYPE_FLOAT, 16},
    {".f16x2", TYPE_OPAQUE, 32},   {".bf16x2", TYPE_OPAQUE, 32},    {".texref", TYPE_OPAQUE, 64},
    {".surfref", TYPE_OPAQUE, 64}, {".samplerref", TYPE_OPAQUE, 64}};

// What the names of one declaration have in common.
typedef struct {
    ptx_space space;
    const item_type *type;
    uint32_t alignment;
    uint8_t parts;
    bool is_extern;
} specifiers;

typedef struct {
    const item_type *type;
    uint64_t sizes[MOST_DIMENSIONS + 2]; // of the whole, of one item of each dimension, and of a vector's part
    uint32_t rank;
    LIST(uint8_t) bytes;
    bool has_addresses;
} initialiser;

static ptx_space space_of(const ptx_token *token) {
    for (size_t at = 0; at < COUNT_OF(spaces); at++)
        if (token_is(token, spaces[at].name))
            return spaces[at].space;
    return SPACE_GENERIC;
}

static const item_type *item_type_of(const ptx_token *token) {
    for (size_t at = 0; at < COUNT_OF(item_types); at++)
        if (token_is(token, item_types[at].name))
            return &item_types[at];
    return NULL;
}

static uint32_t read_alignment(ptx_lexer *lexer) {
    const char *at = lexer->token.text;
    uint32_t alignment = reader_count(lexer);
    if (!alignment || !powerof2(alignment))
        token_refuse(lexer, at, "An alignment must be a power of two.");
    return alignment;
}

static specifiers read_specifiers(ptx_lexer *lexer) {
    specifiers common = {.space = space_of(&lexer->token), .parts = 1};
    token_take(lexer);
    for (;;) {
        if (!common.type && (common.type = item_type_of(&lexer->token))) {
            token_take(lexer);
        } else if (token_accept(lexer, ".align")) {
            common.alignment = read_alignment(lexer);
        } else if (token_is(&lexer->token, ".v2") || token_is(&lexer->token, ".v4") ||
                   token_is(&lexer->token, ".v8")) {
            common.parts = (uint8_t)(token_take(lexer).text[2] - '0');
        } else if (token_accept(lexer, ".ptr")) { // what follows describes the target, not the parameter
            if (space_of(&lexer->token) != SPACE_GENERIC)
                token_take(lexer);
            if (token_accept(lexer, ".align"))
                read_alignment(lexer);
        } else if (token_accept(lexer, ".attribute")) {
            token_skip_parentheses(lexer);
        } else if (common.type) {
            return common;
        } else {
            token_unexpected(lexer, "a type such as .u32");
        }
    }
}

static void read_register(ptx_reader *reader, const specifiers *common) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_token token = token_expect_kind(lexer, TOKEN_WORD, "a register's name");
    reader_binding *binding = NULL;
    if (token_accept(lexer, "<")) {
        binding = reader_bind_range(reader, &token, reader_count(lexer));
        token_expect(lexer, ">");
    } else {
        binding = reader_bind(reader, &token, (ptx_operand){.kind = OPERAND_REGISTER});
    }
    binding->bits = common->type->bits;
    binding->parts = common->parts;
}

// Also passes over what a sampler is given, such as `filter_mode = nearest`.
static void skip_address(ptx_lexer *lexer) {
    while (!token_is(&lexer->token, ",") && !token_is(&lexer->token, "}") && !token_is(&lexer->token, ";") &&
           lexer->token.kind != TOKEN_END)
        token_take(lexer);
}

static uint64_t item_bits(const item_type *type, const ptx_operand *number) {
    bool is_real = type->kind == TYPE_FLOAT;
    if (type->bits == 32 && (is_real || number->kind == OPERAND_DOUBLE) && number->kind != OPERAND_SINGLE) {
        float value = (float)reader_real(number);
        uint32_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    uint64_t bits = number->value;
    if (type->bits == 64 && is_real && number->kind != OPERAND_DOUBLE) {
        double value = reader_real(number);
        memcpy(&bits, &value, sizeof bits);
    }
    return bits;
}

static void read_item(ptx_reader *reader, initialiser *values, uint64_t offset) {
    ptx_lexer *lexer = &reader->lexer;
    bool is_address = lexer->token.kind == TOKEN_WORD && !token_is(&lexer->token, "WARP_SZ");
    ptx_operand number = is_address ? (ptx_operand){0} : reader_constant(lexer);
    if (is_address || token_is(&lexer->token, "(")) { // 0xFF00(name) is one byte of an address
        values->has_addresses = true;
        skip_address(lexer);
        return;
    }
    uint64_t bits = item_bits(values->type, &number), size = values->sizes[values->rank];
    reader_spend(reader, offset + size - values->bytes.count);
    while (values->bytes.count < offset)
        LIST_ADD(&reader->scratch, values->bytes, 0);
    for (uint64_t at = 0; at < size; at++, bits = (uint64_t)((int64_t)bits >> 8))
        LIST_ADD(&reader->scratch, values->bytes, (uint8_t)bits);
}

// Gives the offset at which the values end. As in C, inner braces may be left out.
static uint64_t read_braces(ptx_reader *reader, initialiser *values, uint32_t level, uint64_t start) {
    ptx_lexer *lexer = &reader->lexer;
    uint64_t offset = start, room = values->sizes[level] ? values->sizes[level] : largest_variable;
    while (!token_accept(lexer, "}")) {
        bool is_nested = level + 1 < values->rank && token_accept(lexer, "{");
        uint64_t size = values->sizes[is_nested ? level + 1 : values->rank];
        if (offset - start + size > room && !values->has_addresses)
            token_refuse(lexer, lexer->token.text, "This initialiser has more values than its variable holds.");
        if (is_nested)
            read_braces(reader, values, level + 1, offset);
        else
            read_item(reader, values, offset);
        offset = MIN(offset + size, 2 * largest_variable);
        if (!token_is(&lexer->token, "}"))
            token_expect(lexer, ",");
    }
    return offset;
}

static void read_initialiser(ptx_reader *reader, initialiser *values, ptx_variable *variable) {
    ptx_lexer *lexer = &reader->lexer;
    if (!values->rank && !token_is(&lexer->token, "{")) {
        read_item(reader, values, 0);
    } else {
        token_expect(lexer, "{");
        uint64_t end = read_braces(reader, values, 0, 0);
        if (!variable->bytes)
            variable->bytes = roundup(end, MAX(values->sizes[1], 1));
    }
    if (values->has_addresses)
        return;
    variable->initial_bytes = values->bytes.count;
    variable->initial = reader_keep(reader, values->bytes.items, values->bytes.count, 1);
}

static void read_dimensions(ptx_lexer *lexer, const specifiers *common, initialiser *values) {
    const char *at = lexer->token.text;
    while (token_accept(lexer, "[")) {
        uint64_t count = token_is(&lexer->token, "]") ? 0 : reader_integer(lexer);
        if (values->rank == MOST_DIMENSIONS)
            token_refuse(lexer, at, "An array may have at most %d dimensions.", MOST_DIMENSIONS);
        if (!count && values->rank)
            token_refuse(lexer, at, "Only an array's first dimension may be without a size.");
        values->sizes[values->rank++] = count;
        token_expect(lexer, "]");
    }
    if (common->parts > 1)
        values->sizes[values->rank++] = common->parts;
    values->sizes[values->rank] = (common->type->bits + 7U) / 8;
    for (uint32_t level = values->rank; level--;)
        if (__builtin_mul_overflow(values->sizes[level], values->sizes[level + 1], &values->sizes[level]) ||
            values->sizes[level] > largest_variable)
            token_refuse(lexer, at, "This array is larger than any GPU's memory.");
}

// A variable may be declared .extern as well as defined, and is still one variable.
static uint32_t add_variable(ptx_reader *reader, const ptx_token *token, const ptx_variable *variable) {
    ptx_module *module = reader->module;
    const reader_binding *earlier = reader_find(reader, token);
    if (earlier && earlier->scope == reader->scope && earlier->meaning.kind == OPERAND_VARIABLE) {
        ptx_variable *same = &module->variables.items[earlier->meaning.id];
        if (same->space == variable->space && (same->is_extern || variable->is_extern)) {
            if (!variable->is_extern)
                *same = *variable;
            return earlier->meaning.id;
        }
    }
    uint32_t id = LIST_ADD(reader->kept, module->variables, *variable);
    if (!token_is(token, "_"))
        reader_bind(reader, token, (ptx_operand){.kind = OPERAND_VARIABLE, .id = id});
    return id;
}

static uint32_t read_variable(ptx_reader *reader, const specifiers *common, const ptx_token *token) {
    initialiser values = {.type = common->type};
    read_dimensions(&reader->lexer, common, &values);
    uint32_t item_bytes = (uint32_t)values.sizes[values.rank];
    ptx_variable variable = {.symbol = reader_text(reader, token),
                             .space = common->space,
                             .bytes = values.sizes[0],
                             .alignment = common->alignment ? common->alignment : item_bytes * common->parts,
                             .declared = common->type->kind,
                             .item_bytes = item_bytes,
                             .is_array = values.rank > 0,
                             .is_extern = common->is_extern};
    variable.name = common->space == SPACE_PARAMETER ? variable.symbol
                                                     : mangling_source_name(reader->kept, variable.symbol);
    if (token_accept(&reader->lexer, "="))
        read_initialiser(reader, &values, &variable);
    return add_variable(reader, token, &variable);
}

static void read_variables(ptx_reader *reader, const specifiers *common) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_token token = token_expect_kind(lexer, TOKEN_WORD, "a variable's name");
    if (!token_accept(lexer, "<")) {
        read_variable(reader, common, &token);
        return;
    }
    uint32_t count = reader_count(lexer);
    if (!token_is(&lexer->token, ">"))
        token_unexpected(lexer, "'>'");
    for (uint32_t number = 0; number < count; number++) {
        ptx_token numbered = reader_numbered(reader, &token, number);
        read_variable(reader, common, &numbered);
    }
    token_take(lexer);
}

bool reader_at_declaration(const ptx_reader *reader) {
    return (reader->scope->outer && token_is(&reader->lexer.token, ".reg")) ||
           space_of(&reader->lexer.token) != SPACE_GENERIC;
}

void reader_declaration(ptx_reader *reader, bool is_extern) {
    specifiers common = read_specifiers(&reader->lexer);
    common.is_extern = is_extern;
    do {
        if (common.space == SPACE_GENERIC)
            read_register(reader, &common);
        else
            read_variables(reader, &common);
    } while (token_accept(&reader->lexer, ","));
    token_expect(&reader->lexer, ";");
}

uint32_t reader_parameter(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    if (token_is(&lexer->token, ".reg"))
        token_refuse(lexer, lexer->token.text,
                     "Parameters in registers are not supported. Declare them with .param, as compilers do.");
    if (!token_is(&lexer->token, ".param"))
        token_unexpected(lexer, "'.param'");
    specifiers common = read_specifiers(lexer);
    ptx_token token = token_expect_kind(lexer, TOKEN_WORD, "a parameter's name");
    return read_variable(reader, &common, &token);
}
