#include "ptx/source/outline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SCOPES = 16, MOST_MACRO_DEPTH = 4 };
enum { MEANS_DEVICE = 1, MEANS_KERNEL = 2 };

static const char device_qualifiers[] = "__device__ __constant__ __shared__ __managed__";
// The brackets after these hold no parameters.
static const char attributes[] = "__launch_bounds__ __cluster_dims__ __maxnreg__ __block_size__ __align__ "
                                 "__attribute__ __declspec alignas decltype noexcept";
static const char type_keys[] = "struct class union enum";

typedef struct {
    code_outline *outline;
    code_text *text;
    code_token *code;
    uint8_t *meanings; // for each word: the qualifiers that it is, or that its macro holds
} reader;

static bool is(const reader *in, uint32_t token, const char *spellings) {
    return code_token_among(in->text, &in->code[token], spellings);
}

// Steps over a token, or over a bracket with all that it holds.
static uint32_t step(const reader *in, uint32_t token) {
    return MIN(in->code[token].partner + 1, in->text->code.count);
}

static uint32_t skip_angles(const reader *in, uint32_t at) {
    int depth = 0;
    do {
        depth += is(in, at, "<") - is(in, at, ">");
        at = step(in, at);
    } while (depth > 0 && at < in->text->code.count && !is(in, at, "; { }"));
    return at;
}

static void read_macros(reader *in) {
    code_token *tokens = in->text->directives.at;
    for (uint32_t first = 0, end; first < in->text->directives.count; first = end) {
        end = code_directive_end(in->text, first);
        if (end - first < 3 || !code_token_is(in->text, &tokens[first + 1], "define") ||
            !tokens[first + 2].word)
            continue;
        tokens[first + 2].declares = in->outline->is_macro[tokens[first + 2].word] = true;
        in->outline->at[in->outline->count++] = (declaration){
            .first = first + 2, .end = end, .name = first + 2, .kind = DECLARED_OTHER, .is_macro = true};
    }
}

static void find_meanings(reader *in) {
    for (uint32_t word = 1; word < in->text->word_count; word++)
        in->meanings[word] = code_token_is(in->text, in->text->words[word], "__global__") ? MEANS_KERNEL
                             : code_token_among(in->text, in->text->words[word], device_qualifiers)
                                 ? MEANS_DEVICE
                                 : 0;
    const code_token *tokens = in->text->directives.at;
    for (int round = 0; round < MOST_MACRO_DEPTH; round++)
        for (const declaration *macro = in->outline->at; macro < in->outline->at + in->outline->count; macro++)
            for (uint32_t i = macro->first + 1; i < macro->end; i++)
                in->meanings[tokens[macro->name].word] |= in->meanings[tokens[i].word];
}

static uint32_t count_kernel_marks(const reader *in) {
    uint32_t in_code = 0, in_macros = 0;
    for (const code_token *token = in->code; token->kind != CODE_END; token++)
        in_code += (in->meanings[token->word] & MEANS_KERNEL) != 0;
    for (const code_token *token = in->text->directives.at; token->kind != CODE_END; token++)
        in_macros += code_token_is(in->text, token, "__global__");
    return MAX(in_code, in_macros);
}

// How much of a declaration has been read.
typedef struct {
    uint32_t word; // the latest that may be a name, or UINT32_MAX
    uint8_t meaning;
    bool is_function, is_value, is_operator, is_constant, in_initialisers, in_bases;
} progress;

static void declare(reader *in, declaration *found, progress *so_far) {
    if (so_far->word != UINT32_MAX && !so_far->is_function && !so_far->is_value && !so_far->is_operator) {
        in->code[so_far->word].declares = true;
        found->name = MIN(found->name, so_far->word);
    }
    so_far->word = UINT32_MAX;
}

static void declare_enumerators(reader *in, uint32_t brace) {
    for (uint32_t at = brace + 1; at < in->code[brace].partner; at = step(in, at))
        in->code[at].declares = in->code[at].word && is(in, at - 1, "{ ,");
}

// Gives the token after the part that begins at `at`.
static uint32_t read_part(reader *in, declaration *found, progress *so_far, uint32_t at) {
    bool in_head = !so_far->is_function && !so_far->is_value;
    so_far->meaning |= in->meanings[in->code[at].word];
    if (is(in, at, attributes) && is(in, at + 1, "("))
        return step(in, at + 1);
    if (is(in, at, "<") && in_head && !so_far->is_operator)
        return skip_angles(in, at);
    if (is(in, at, "(") && in_head && is(in, at + 1, "*") && in->code[at + 2].word) { // as in `int (*f)(int)`
        so_far->word = at + 2;
        declare(in, found, so_far);
        so_far->is_value = true;
    } else if (is(in, at, "(") && in_head) {
        declare(in, found, so_far);
        so_far->is_function = true;
    } else if (is(in, at, "= , ; { :") || (is(in, at, "[") && !is(in, at + 1, "["))) {
        declare(in, found, so_far);
        so_far->in_initialisers |= so_far->is_function && is(in, at, ":");
        so_far->in_bases = !so_far->is_function && (is(in, at, ":") || (so_far->in_bases && is(in, at, ",")));
        so_far->is_value = is(in, at, "=") ? !so_far->is_operator : so_far->is_value && !is(in, at, ",");
    } else if (in->code[at].word && in_head && !so_far->in_bases && !is(in, at, "final")) {
        so_far->is_constant |= is(in, at, "const constexpr");
        found->is_template |= is(in, at, "template");
        so_far->is_operator |= is(in, at, "operator");
        so_far->word = is(in, at, type_keys) ? UINT32_MAX : at;
    }
    return step(in, at);
}

static bool launches(const reader *in, const declaration *found) {
    for (uint32_t i = found->first; i < found->end; i++)
        if (is(in, i, "<<<"))
            return true;
    return is(in, found->name, "main");
}

static declaration_kind kind_of(const reader *in, const declaration *found, const progress *whole) {
    bool has_own_name = found->name < found->end && !in->outline->is_macro[in->code[found->name].word];
    if (whole->meaning)
        return whole->meaning & MEANS_KERNEL && has_own_name ? DECLARED_KERNEL : DECLARED_DEVICE;
    if (!whole->is_function || (whole->is_constant && is(in, found->end - 1, ";"))) // as in `const int n(4);`
        return DECLARED_OTHER;
    return launches(in, found) ? DECLARED_LAUNCHER : DECLARED_FUNCTION;
}

// A macro's use, such as DEFINE_KERNEL(float), needs no semicolon.
static bool is_lone_macro(const reader *in, uint32_t first) {
    if (!in->outline->is_macro[in->code[first].word] || !is(in, first + 1, "("))
        return false;
    const code_token *next = &in->code[step(in, first + 1)];
    const char *gap = in->text->text.data + next[-1].start;
    return next->word && memchr(gap, '\n', next->start - next[-1].start);
}

static uint32_t read_declaration(reader *in, uint32_t first, uint32_t scope) {
    declaration found = {.first = first, .name = UINT32_MAX, .scope = scope};
    progress so_far = {.word = UINT32_MAX};
    uint32_t at = first, last = is_lone_macro(in, first) ? step(in, first + 1) : in->text->code.count;
    bool is_enum = false;
    for (bool ended = false; !ended && at < last && !is(in, at, "}");) {
        is_enum |= is(in, at, "enum");
        if (is_enum && !so_far.is_function && is(in, at, "{"))
            declare_enumerators(in, at);
        ended = is(in, at, ";") ||
                (is(in, at, "{") && so_far.is_function && !(so_far.in_initialisers && in->code[at - 1].word));
        at = read_part(in, &found, &so_far, at);
    }
    found.end = at;
    if (is(in, first, "using") && is(in, first + 1, "namespace") && found.name < at) {
        in->code[found.name].declares = false;
        found.name = at;
    }
    found.name = MIN(found.name, at);
    found.kind = kind_of(in, &found, &so_far);
    in->outline->at[in->outline->count++] = found;
    return at;
}

// Gives the brace that opens a namespace or an extern "C" block at `at`, or 0.
static uint32_t find_block(const reader *in, uint32_t at) {
    if (is(in, at, "extern") && in->code[at + 1].kind == CODE_STRING)
        return is(in, at + 2, "{") ? at + 2 : 0;
    at += is(in, at, "inline");
    if (!is(in, at, "namespace"))
        return 0;
    while (in->code[at].word || is(in, at, "::"))
        at++;
    return is(in, at, "{") ? at : 0;
}

static void read_code(reader *in) {
    code_outline *outline = in->outline;
    outline->scope_count = 1;
    for (uint32_t at = 0, scope = 0; at < in->text->code.count;) {
        uint32_t brace = find_block(in, at);
        if (brace) {
            uint32_t name = at + 1 + is(in, at, "inline");
            outline->scopes[outline->scope_count] = (outline_scope){name, scope};
            for (; name < brace; name++)
                outline->is_namespace[in->code[name].word] = true;
            scope = outline->scope_count++;
            at = brace + 1;
        } else if (is(in, at, "}")) {
            scope = outline->scopes[scope].outer;
            at++;
        } else {
            at = read_declaration(in, at, scope);
        }
    }
}

static void find_kernels(code_outline *outline, const code_text *text) {
    for (uint32_t i = 0; i < outline->count; i++) {
        const declaration *kernel = &outline->at[i];
        if (!code_outline_introduces_kernel(text, kernel))
            continue;
        uint32_t word = text->code.at[kernel->name].word;
        const declaration *earlier = code_outline_only_kernel(outline, word);
        if (earlier) {
            char scopes[2][OUTLINE_SCOPE_BYTES];
            code_outline_write_scope(outline, text, earlier->scope, scopes[0]);
            code_outline_write_scope(outline, text, kernel->scope, scopes[1]);
            if (strcmp(scopes[0], scopes[1]) != 0)
                outline->kernels[word] = UINT32_MAX;
        } else if (!outline->kernels[word]) {
            outline->kernels[word] = i + 1;
        }
    }
}

bool code_outline_read(code_outline *outline, code_text *text, problem *fault) {
    reader in = {outline, text, text->code.at, calloc(text->word_count, 1)};
    outline->at = calloc(text->code.count + text->directives.count + 1, sizeof *outline->at);
    outline->scopes = calloc(text->code.count + 1, sizeof *outline->scopes);
    outline->is_macro = calloc(text->word_count, sizeof(bool));
    outline->is_namespace = calloc(text->word_count, sizeof(bool));
    outline->kernels = calloc(text->word_count, sizeof(uint32_t));
    bool ok = in.meanings && outline->kernels && outline->at && outline->scopes && outline->is_macro &&
              outline->is_namespace;
    if (ok) {
        read_macros(&in);
        find_meanings(&in);
        outline->kernel_marks = count_kernel_marks(&in);
        read_code(&in);
        find_kernels(outline, text);
    }
    free(in.meanings);
    return ok || problem_no_memory(fault);
}

void code_outline_free(code_outline *outline) {
    free(outline->at);
    free(outline->scopes);
    free(outline->is_macro);
    free(outline->is_namespace);
    free(outline->kernels);
    *outline = (code_outline){0};
}

const declaration *code_outline_find(const code_outline *outline, const code_text *text, size_t offset) {
    for (uint32_t i = 0; i < outline->count; i++) {
        const declaration *found = &outline->at[i];
        if (!found->is_macro && text->code.at[found->first].start <= offset &&
            offset <= text->code.at[found->end - 1].start)
            return found;
    }
    return NULL;
}

bool code_outline_introduces_kernel(const code_text *text, const declaration *declared) {
    return declared->kind == DECLARED_KERNEL &&
           (declared->name == declared->first ||
            !code_token_is(text, &text->code.at[declared->name - 1], "::"));
}

const declaration *code_outline_only_kernel(const code_outline *outline, uint32_t word) {
    uint32_t found = outline->kernels[word];
    return found && found != UINT32_MAX ? &outline->at[found - 1] : NULL;
}

void code_outline_write_scope(const code_outline *outline, const code_text *text, uint32_t scope,
                              char name[OUTLINE_SCOPE_BYTES]) {
    uint32_t chain[MOST_SCOPES], count = 0;
    for (; scope && count < MOST_SCOPES; scope = outline->scopes[scope].outer)
        chain[count++] = outline->scopes[scope].name;
    size_t used = 0;
    *name = '\0';
    while (count)
        for (const code_token *part = &text->code.at[chain[--count]]; part->word && used < OUTLINE_SCOPE_BYTES;
             part += 2) {
            used += (size_t)snprintf(name + used, OUTLINE_SCOPE_BYTES - used,
                                     "%.*s::", (int)MIN(part->length, OUTLINE_SCOPE_BYTES),
                                     text->text.data + part->start);
            if (!code_token_is(text, part + 1, "::"))
                break;
        }
}
