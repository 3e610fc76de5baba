#include "ptx/translate/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_STATEMENT = 4096 };

source_text text_open(arena *memory, const char *text) {
    source_text source = {.all = {text, text + strlen(text)}};
    bool continues_macro = false;
    for (const char *line = text, *end = text; end < source.all.end; line = end + 1) {
        end = strchrnul(line, '\n');
        LIST_ADD(memory, source.lines, line);
        continues_macro |= line[strspn(line, " \t")] == '#';
        if (continues_macro)
            LIST_ADD(memory, source.macros, (text_span){line, end});
        continues_macro = continues_macro && memchr(line, '\\', (size_t)(end - line));
    }
    return source;
}

text_span text_line(const source_text *source, uint32_t line) {
    if (line == 0 || line > source->lines.count)
        return (text_span){source->all.end, source->all.end};
    return (text_span){source->lines.items[line - 1],
                       line < source->lines.count ? source->lines.items[line] - 1 : source->all.end};
}

static text_span widen_to_statements(const source_text *source, text_span span) {
    for (int left = LONGEST_STATEMENT; left > 0 && span.start > source->all.start && span.start[-1] != ';';
         left--)
        span.start--;
    for (int left = LONGEST_STATEMENT; left > 0 && span.end < source->all.end && *span.end != ';'; left--)
        span.end++;
    return span;
}

text_span text_statements(const source_text *source, uint32_t line) {
    text_span span = text_line(source, line);
    while (span.end > span.start && (isspace((unsigned char)span.end[-1]) || span.end[-1] == ';'))
        span.end--;
    return widen_to_statements(source, span);
}

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *find_part(text_span span, const char *part) {
    return memmem(span.start, (size_t)(span.end - span.start), part, strlen(part));
}

static const char *find_word(text_span span, const char *word) {
    size_t length = strlen(word);
    for (const char *at = span.start; length && (at = find_part((text_span){at, span.end}, word)); at++)
        if ((at == span.start || !is_letter(at[-1])) && (at + length == span.end || !is_letter(at[length])))
            return at;
    return NULL;
}

bool text_has_word(text_span span, const char *word) {
    return find_word(span, word);
}

bool text_is_in_macro(const source_text *source, const char *word) {
    LIST_EACH(line, source->macros)
    if (find_word(*line, word))
        return true;
    return false;
}

bool text_has_condition(text_span line) {
    return find_word(line, "if") || find_word(line, "case") || find_word(line, "while") ||
           find_word(line, "for") || find_part(line, "?") || find_part(line, "&&") || find_part(line, "||");
}

// What stands between a marker such as __shared__ and the variable that it declares. Empty if there is none.
static text_span declaration_of(const source_text *source, const char *marker, const char *variable) {
    for (const char *at = source->all.start; (at = find_word((text_span){at, source->all.end}, marker)); at++) {
        text_span whole = widen_to_statements(source, (text_span){at, at});
        const char *name = find_word((text_span){at, whole.end}, variable), *start = at;
        while (start > whole.start && !strchr("{}\n", start[-1]))
            start--;
        if (name && !memchr(at, '{', (size_t)(name - at)))
            return (text_span){start, name};
    }
    return (text_span){source->all.end, source->all.end};
}

bool text_may_change(const source_text *source, const char *variable, bool is_constant_memory) {
    text_span declared = declaration_of(source, is_constant_memory ? "__constant__" : "__device__", variable);
    if (find_word(declared, "const") || find_word(declared, "constexpr"))
        return false;
    const char *kernel = find_word(source->all, "__global__");
    bool has_other_kernel = kernel && find_word((text_span){kernel + 1, source->all.end}, "__global__");
    return find_part(source->all, "ToSymbol") || find_part(source->all, "GetSymbolAddress") ||
           (!is_constant_memory && (has_other_kernel || find_word(source->all, "__managed__")));
}

static uint64_t bytes_of_word(const char *word, size_t length) {
    static const struct {
        const char *name;
        uint64_t bytes;
    } types[] = {{"char", 1},    {"uchar", 1},    {"bool", 1},     {"int8_t", 1}, {"uint8_t", 1}, {"short", 2},
                 {"ushort", 2},  {"int16_t", 2},  {"uint16_t", 2}, {"half", 2},   {"__half", 2},  {"int", 4},
                 {"uint", 4},    {"int32_t", 4},  {"uint32_t", 4}, {"float", 4},  {"long", 8},    {"ulong", 8},
                 {"int64_t", 8}, {"uint64_t", 8}, {"size_t", 8},   {"double", 8}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t stem = strlen(types[i].name);
        bool is_vector = length == stem + 1 && word[stem] >= '1' && word[stem] <= '4';
        if ((length == stem || is_vector) && memcmp(word, types[i].name, stem) == 0)
            return types[i].bytes * (is_vector ? (uint64_t)(word[stem] - '0') : 1);
    }
    return 0;
}

uint64_t text_shared_element_bytes(const source_text *source, const char *variable) {
    text_span declared = declaration_of(source, "__shared__", variable);
    int depth = 0;
    for (const char *at = declared.start, *end;
         !find_part(declared, "*") && at < declared.end && *at != '<' && *at != '['; at = MAX(end, at + 1)) {
        depth += (*at == '(') - (*at == ')');
        for (end = at; end < declared.end && is_letter(*end);)
            end++;
        if (depth == 0 && bytes_of_word(at, (size_t)(end - at)))
            return bytes_of_word(at, (size_t)(end - at));
    }
    return 0;
}
