// Assembles the .section blocks that hold DWARF. They are most of a -G module, so they have a fast path.
#include "ptx/reader.h"

static void append(ptx_reader *reader, dwarf_section *section, uint64_t value, uint32_t width) {
    for (uint32_t at = 0; section && at < width; at++, value >>= 8)
        LIST_ADD(&reader->scratch, section->bytes, (uint8_t)value);
}

// Takes the run of lines like `.b8 95,90` that starts at the current token, and stops before any other.
static void read_byte_lines(ptx_reader *reader, dwarf_section *section) {
    ptx_lexer *lexer = &reader->lexer;
    const char *line = lexer->token.text, *end = lexer->end;
    while (end - line > 4 && memcmp(line, ".b8 ", 4) == 0) {
        const char *at = line + 3;
        uint32_t count = section ? section->bytes.count : 0;
        do {
            unsigned value = 0;
            const char *first = ++at;
            for (; at < end && token_is_digit(*at); at++)
                value = value * 10 + (unsigned)(*at - '0');
            if (at == first || (*first == '0' && at - first > 1))
                at = end;
            append(reader, section, value, 1);
        } while (at < end && *at == ',');
        if (at == end || *at != '\n') {
            if (section)
                section->bytes.count = count;
            break;
        }
        line = at + 1;
        lexer->line++;
    }
    lexer->next = line;
    token_take(lexer);
}

static uint32_t width_of(const ptx_token *token) {
    return token_is(token, ".b8")    ? 1
           : token_is(token, ".b16") ? 2
           : token_is(token, ".b32") ? 4
           : token_is(token, ".b64") ? 8
                                     : 0;
}

static uint64_t value_of(const ptx_token *token) {
    bool is_hexadecimal = token->length > 2 && (token->text[1] | 0x20) == 'x';
    uint64_t value = 0, base = is_hexadecimal ? 16 : *token->text == '0' ? 8 : 10;
    for (uint32_t at = is_hexadecimal ? 2 : 0; at < token->length; at++) {
        char digit = token->text[at];
        value = value * base + (uint64_t)(token_is_digit(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    return value;
}

// A number, or a symbol with what is added to it. Symbols count as 0.
static void read_datum(ptx_reader *reader, dwarf_section *section, uint32_t width) {
    ptx_lexer *lexer = &reader->lexer;
    uint64_t sum = 0;
    do {
        bool is_negative = token_accept(lexer, "-");
        if (token_is(&lexer->token, "}"))
            break;
        ptx_token token = token_take(lexer);
        if (token.kind == TOKEN_NUMBER)
            sum += is_negative ? -value_of(&token) : value_of(&token);
        else if (token.kind == TOKEN_WORD && section)
            LIST_ADD(&reader->scratch, section->symbols,
                     (dwarf_symbol){token.text, token.length, section->bytes.count});
    } while (token_accept(lexer, "+") || token_is(&lexer->token, "-"));
    append(reader, section, sum, width);
}

void reader_section(ptx_reader *reader) {
    ptx_lexer *lexer = &reader->lexer;
    ptx_token name = token_take(lexer);
    dwarf_section *section = token_is(&name, ".debug_info")     ? &reader->information
                             : token_is(&name, ".debug_abbrev") ? &reader->abbreviations
                                                                : NULL;
    while (lexer->token.kind == TOKEN_DIRECTIVE)
        token_take(lexer);
    token_expect(lexer, "{");
    while (!token_is(&lexer->token, "}") && lexer->token.kind != TOKEN_END) {
        if (token_is(&lexer->token, ".b8"))
            read_byte_lines(reader, section);
        uint32_t width = width_of(&lexer->token);
        if (token_is(&lexer->token, "}"))
            break;
        token_take(lexer);
        if (!width)
            continue;
        do
            read_datum(reader, section, width);
        while (token_accept(lexer, ","));
    }
    token_accept(lexer, "}"); // text that was cut short here has lost only debug information
}
