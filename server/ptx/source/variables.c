#include "ptx/source/variables.h"

#include <stdlib.h>
#include <string.h>

static void add(compiled_code *result, const code_token *name, compiler_variable found) {
    found.start = name->start;
    found.length = name->length;
    buffer_add(&result->variables, &found, sizeof found);
}

static uint64_t bytes_of_type(const code_text *text, const code_token *token) {
    static const struct {
        const char *name;
        uint64_t bytes;
    } types[] = {{"char", 1},    {"uchar", 1},    {"bool", 1},     {"int8_t", 1}, {"uint8_t", 1}, {"short", 2},
                 {"ushort", 2},  {"int16_t", 2},  {"uint16_t", 2}, {"half", 2},   {"__half", 2},  {"int", 4},
                 {"uint", 4},    {"int32_t", 4},  {"uint32_t", 4}, {"float", 4},  {"long", 8},    {"ulong", 8},
                 {"int64_t", 8}, {"uint64_t", 8}, {"size_t", 8},   {"double", 8}};
    const char *word = text->text.data + token->start;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t stem = strlen(types[i].name);
        bool is_vector = token->length == stem + 1 && word[stem] >= '1' && word[stem] <= '4';
        if ((token->length == stem || is_vector) && memcmp(word, types[i].name, stem) == 0)
            return types[i].bytes * (is_vector ? (uint64_t)(word[stem] - '0') : 1);
    }
    return 0;
}

static bool ends_statement(const code_text *text, const code_token *token) {
    return token->kind == CODE_END || token->begins_directive || code_token_among(text, token, "; { }");
}

// Brackets are counted here, because those of a macro have no partners.
static void read_shared_statement(const code_text *text, const code_token *token, compiled_code *result) {
    uint64_t bytes = 0;
    bool is_plain = true; // neither a pointer nor a template
    for (int depth = 0; !ends_statement(text, token); token++) {
        depth += code_token_among(text, token, "( [") - code_token_among(text, token, ") ]");
        if (depth != 0)
            continue;
        is_plain &= !code_token_among(text, token, "* <");
        if (token->word && (code_token_among(text, token + 1, "[ ,") || ends_statement(text, token + 1)))
            add(result, token, (compiler_variable){.is_shared = true, .element_bytes = is_plain ? bytes : 0});
        else if (!bytes)
            bytes = bytes_of_type(text, token);
    }
}

static void read_shared(const code_text *text, const code_token *token, compiled_code *result) {
    for (const code_token *first = token; token->kind != CODE_END; token++) {
        if (ends_statement(text, token)) {
            first = token + 1;
        } else if (first && !token->blank && code_token_is(text, token, "__shared__")) {
            read_shared_statement(text, first, result);
            first = NULL;
        }
    }
}

// The last macro comes first, since one is usually written below those that it uses.
static void find_hosts_words(const code_unit *unit, bool *is_named) {
    const code_token *directives = unit->body.directives.at;
    for (const code_token *token = unit->body.code.at; token->kind != CODE_END; token++)
        is_named[token->word] |= token->blank;
    for (uint32_t each = unit->outline.count; each-- > 0;) {
        const declaration *macro = &unit->outline.at[each];
        for (uint32_t i = macro->first; macro->is_macro && i < macro->end; i++)
            is_named[directives[i].word] |= is_named[directives[macro->name].word];
    }
}

// nvcc would refuse a kernel that reads a variable without a qualifier. Here it compiles, and then its value is
// whatever the host code gives it.
static bool read_globals(const code_unit *unit, compiled_code *result) {
    const code_text *text = &unit->body;
    bool *is_named_by_host = calloc(text->word_count, sizeof(bool));
    if (!is_named_by_host)
        return false;
    find_hosts_words(unit, is_named_by_host);
    for (uint32_t each = 0; each < unit->outline.count; each++) {
        const declaration *at = &unit->outline.at[each];
        bool is_const = false;
        for (uint32_t i = at->first; at->is_kept && !at->is_macro && i < at->end;
             i = text->code.at[i].partner + 1) {
            const code_token *token = &text->code.at[i];
            is_const |= code_token_among(text, token, "const constexpr");
            bool is_hosts = at->kind == DECLARED_OTHER && is_named_by_host[token->word];
            if (token->declares)
                add(result, token,
                    (compiler_variable){.is_const = is_const, .is_hosts = is_hosts && !is_const});
        }
    }
    free(is_named_by_host);
    return true;
}

static int compare_name(const compiled_code *notes, const compiler_variable *variable, const char *name,
                        size_t length) {
    if (variable->length != length)
        return variable->length < length ? -1 : 1;
    return memcmp(notes->text.data + variable->start, name, length);
}

static int compare_variables(const void *first, const void *second, void *notes) {
    const compiler_variable *other = second;
    return compare_name(notes, first, ((compiled_code *)notes)->text.data + other->start, other->length);
}

const compiler_variable *compiler_variables_next(const compiled_code *notes, const char *name,
                                                 const compiler_variable *last) {
    const compiler_variable *all = (const compiler_variable *)notes->variables.data;
    size_t count = notes->variables.length / sizeof *all, length = strlen(name);
    size_t at = last ? (size_t)(last - all) + 1 : 0;
    for (size_t high = count; !last && at < high;) {
        size_t middle = at + (high - at) / 2;
        if (compare_name(notes, &all[middle], name, length) < 0)
            at = middle + 1;
        else
            high = middle;
    }
    return at < count && compare_name(notes, &all[at], name, length) == 0 ? &all[at] : NULL;
}

bool compiler_variables_read(const code_unit *unit, compiled_code *result, problem *fault) {
    const code_text *text = &unit->body;
    code_text_render_bare(text, &result->text);
    if (unit->index_line) {
        bool is_open = text->text.length && text->text.data[text->text.length - 1] != '\n';
        buffer_add_string(&result->text, is_open ? "\n" : "");
        code_text_render_bare(&unit->tail, &result->text);
    }
    // A comment counts too, since it may stand for host code that was not pasted.
    result->copies_to_symbols =
        strstr(text->text.data, "ToSymbol") || strstr(text->text.data, "GetSymbolAddress");
    result->has_other_writers = unit->outline.kernel_marks > 1 || strstr(text->text.data, "__managed__");
    read_shared(text, text->code.at, result);
    read_shared(text, text->directives.at, result);
    if (!read_globals(unit, result) || result->text.failed || result->variables.failed)
        return problem_no_memory(fault);
    if (result->variables.length)
        qsort_r(result->variables.data, result->variables.length / sizeof(compiler_variable),
                sizeof(compiler_variable), compare_variables, result);
    return true;
}
