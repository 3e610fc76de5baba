#include "ptx/translate/text.h"

#include "ptx/source/variables.h"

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

text_span text_statements(const source_text *source, uint32_t line) {
    text_span span = text_line(source, line);
    while (span.end > span.start && (isspace((unsigned char)span.end[-1]) || span.end[-1] == ';'))
        span.end--;
    for (int left = LONGEST_STATEMENT; left > 0 && span.start > source->all.start && span.start[-1] != ';';
         left--)
        span.start--;
    for (int left = LONGEST_STATEMENT; left > 0 && span.end < source->all.end && *span.end != ';'; left--)
        span.end++;
    return span;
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

bool text_may_change(const compiled_code *notes, const char *variable, bool is_constant_memory) {
    unsigned declared = 0, constant = 0;
    for (const compiler_variable *found = NULL; (found = compiler_variables_next(notes, variable, found));) {
        if (found->is_hosts)
            return true;
        declared += !found->is_shared;
        constant += found->is_const;
    }
    return (!declared || constant < declared) &&
           (notes->copies_to_symbols || (!is_constant_memory && notes->has_other_writers));
}

uint64_t text_shared_element_bytes(const compiled_code *notes, const char *variable) {
    uint64_t bytes = 0;
    for (const compiler_variable *found = NULL; (found = compiler_variables_next(notes, variable, found));) {
        if (found->is_shared && (!found->element_bytes || (bytes && bytes != found->element_bytes)))
            return 0;
        bytes = MAX(bytes, found->element_bytes);
    }
    return bytes;
}
