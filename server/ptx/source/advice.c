#include "ptx/source/advice.h"

#include "ptx/source/spelling.h"

#include <inttypes.h>
#include <string.h>

static const char built_in_variables[] = "threadIdx blockIdx blockDim gridDim";

typedef struct {
    const code_text *text;
    const code_token *token; // at the error, or the end
    log_span words;
} mistake;

static bool advise(problem *fault, const char *advice) {
    problem_add(fault, " %s", advice);
    return true;
}

// Whether the token that far from the error has one of the spellings.
static bool has(const mistake *made, ptrdiff_t distance, const char *spellings) {
    ptrdiff_t at = made->token - made->text->code.at + distance;
    return at >= 0 && at < made->text->code.count &&
           code_token_among(made->text, made->token + distance, spellings);
}

static uint64_t line_of(const code_text *text, const code_token *token) {
    return code_text_place(text, token->start).line;
}

static bool begins_line(const mistake *made) {
    return made->token == made->text->code.at ||
           line_of(made->text, made->token - 1) < line_of(made->text, made->token);
}

static bool statement_holds(const mistake *made, const char *spellings) {
    for (ptrdiff_t back = 0; back <= made->token - made->text->code.at && !has(made, -back, "; { }"); back++)
        if (has(made, -back, spellings))
            return true;
    return false;
}

// Gives the first character outside ASCII on the offset's line, comments and strings aside, or NULL.
static const char *find_odd_character(const code_text *text, size_t offset) {
    const char *data = text->text.data, *before = memrchr(data, '\n', offset);
    size_t first = before ? (size_t)(before - data) : 0, end = offset + strcspn(data + offset, "\n");
    code_tokens lists[] = {text->code, text->directives};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const code_token *token = lists[list].at; token->start < end; token++)
            for (uint32_t i = 0; token->start >= first && token->kind != CODE_STRING && i < token->length; i++)
                if ((unsigned char)data[token->start + i] >= 0xC0)
                    return data + token->start + i;
    return NULL;
}

bool compiler_advise_on_character(const unit_place *place, problem *fault) {
    const char *odd = find_odd_character(place->text, place->offset);
    if (!odd)
        return false;
    int length = 1;
    while (length < 4 && ((unsigned char)odd[length] & 0xC0) == 0x80)
        length++;
    bool is_quote = length == 3 && memmem("\u2018\u2019\u201C\u201D\u201E", 15, odd, 3);
    unsigned number = (unsigned char)*odd & (0x7FU >> length);
    for (int i = 1; i < length; i++)
        number = number << 6 | ((unsigned char)odd[i] & 0x3FU);
    problem_add(fault, " The line holds %.*s (U+%04X), which is %s. Retype it%s.", length, odd, number,
                is_quote ? "a typographic quote" : "not ASCII",
                is_quote ? " as \" or '" : " in plain characters");
    return true;
}

static bool advise_on_fences(const unit_place *place, problem *fault) {
    const uint32_t *fences = place->text->fences;
    if (!fences[1] || (fences[0] <= place->offset && place->offset < fences[1]))
        return false;
    problem_add(fault, " Remove the text outside the Markdown fences.");
    return true;
}

bool compiler_find_quoted_code(const code_text *text) {
    for (const code_token *token = text->code.at; token->kind != CODE_END; token++) {
        const char *start = text->text.data + token->start;
        if (token->kind != CODE_STRING)
            continue;
        if (strncmp(start, "\"\"\"", 3) == 0 || strncmp(start, "'''", 3) == 0)
            return strstr(start, "__global__");
        if (*start == 'R' && memmem(start, token->length, "__global__", strlen("__global__")))
            return !code_text_word(text, "__global__", strlen("__global__"));
    }
    return false;
}

// These concern the whole text, wherever the compiler first stumbles.
static bool advise_on_wrapping(const mistake *made, problem *fault) {
    const code_text *text = made->text;
    const code_token *first = text->code.at;
    if (compiler_find_quoted_code(text))
        return advise(fault, COMPILER_QUOTED_ADVICE);
    if (text->code.count >= 3 && code_token_is(text, &first[text->code.count - 2], ".") &&
        code_token_among(text, &first[text->code.count - 1], "cu cuh cpp h ptx") &&
        !strchr(text->text.data, '\n'))
        return advise(fault, "Send the file's text, not its name.");
    return made->token <= first + 1 && code_token_among(text, first, "c cpp cuda Copy") &&
           line_of(text, first) < line_of(text, first + 1 + code_token_is(text, first + 1, "code")) &&
           advise(fault, "Remove the labels that were copied from above the code.");
}

// What comes along from a web page, a slide or a notebook.
static bool advise_on_copying(const mistake *made, problem *fault) {
    if (has(made, -1, "&") && has(made, 0, "lt gt amp") && has(made, 1, ";"))
        return advise(fault, "The text has HTML's escapes. Write <, > and & for &lt;, &gt; and &amp;.");
    if (has(made, 0, ".") && has(made, 1, ".") && has(made, 2, "."))
        return advise(fault, "Replace the dots with the code that they stand for.");
    if (has(made, 0, "\\") && made->text->text.data[made->token->start + 1] == 'n')
        return advise(fault, "The text has \\n written out in place of its line ends. It was escaped twice.");
    if (log_span_holds(made->words, "expected a declaration") && begins_line(made) && has(made, 0, "! % $"))
        return advise(fault, "Remove the commands that are meant for a shell or a notebook.");
    if (made->text->text.data[made->token->start] == '$' ||
        (has(made, 0, "%") && has(made, 1, "(") && has(made, 3, ")") && has(made, 4, "s d")))
        return advise(fault, "If this is a placeholder that a script fills in, write its value.");
    if (!log_span_holds(made->words, "expected a declaration") || !begins_line(made))
        return false;
    if (made->token->kind == CODE_NUMBER)
        return advise(fault, "Remove the line numbers that were copied with the code.");
    return has(made, 0, "+ - > @") &&
           advise(fault, "Remove the marks of a diff or a quotation from the starts of the lines.");
}

static bool advise_on_punctuation(const mistake *made, problem *fault) {
    const code_tokens *code = &made->text->code;
    if (log_span_holds(made->words, "expected a \";\"") && made->token > code->at &&
        made->token->kind != CODE_END && begins_line(made)) {
        problem_add(fault, " It may be missing at the end of line %" PRIu64 ".",
                    line_of(made->text, made->token - 1));
        return true;
    }
    for (const code_token *token = code->at; log_span_holds(made->words, "expected a") && token < made->token;
         token++)
        if (token->partner == code->count && code_token_is(made->text, token, "{")) {
            problem_add(fault, " The block that opens at line %" PRIu64 ", or one inside it, lacks its }.",
                        line_of(made->text, token));
            return true;
        }
    return has(made, 0, "}") && log_span_holds(made->words, "expected a declaration") &&
           advise(fault, "This } closes nothing. Remove it, or add the { that is missing above.");
}

// Words of other languages, and of CUDA as older books teach it.
static bool advise_on_dialect(const mistake *made, problem *fault) {
    bool is_syntax = log_span_holds(made->words, "expected");
    if (has(made, 0, "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all"))
        return advise(fault,
                      "CUDA has replaced it. Add _sync to its name, and a first argument with the mask of "
                      "lanes, such as 0xffffffff.");
    if (has(made, 0, "texture") && has(made, 1, "<"))
        return advise(fault,
                      "CUDA no longer has texture references. Pass a cudaTextureObject_t, or a pointer.");
    if (is_syntax && has(made, -1, "restrict"))
        return advise(fault, "C++ spells restrict as __restrict__.");
    if (is_syntax && has(made, 0, "concept requires"))
        return advise(fault, "Code is compiled as C++20, where that is a keyword. If it is a name, change it.");
    if (is_syntax && has(made, 0, "mod"))
        return advise(fault, "C++ writes a remainder with %.");
    if (has(made, 0, "X Y Z") && has(made, -2, built_in_variables))
        return advise(fault, "Write .x, .y or .z in lower case.");
    if (has(made, 0, "cuda") && has(made, 2, built_in_variables))
        return advise(fault, "Leave out Numba's \"cuda.\" before the name.");
    return has(made, -2, "*") && has(made, -1, "*") && made->token->kind == CODE_NUMBER &&
           advise(fault, "C++ has no ** for powers. Multiply, or use << for powers of two.");
}

static bool advise_on_cuda(const mistake *made, problem *fault) {
    for (ptrdiff_t near = -1; near <= 1 && log_span_holds(made->words, "no operator"); near++)
        if (has(made, near, built_in_variables) && !has(made, near + 1, "."))
            return advise(fault, "Say which dimension you mean, with .x, .y or .z.");
    if (log_span_holds(made->words, "must have a constant value") && statement_holds(made, "__shared__"))
        return advise(fault, "Make the size a #define or a constexpr, or declare the array as in "
                             "`extern __shared__ float s[];` and give `shared_bytes`.");
    if (has(made, 0, "cout cerr"))
        return advise(
            fault,
            "Device code has no streams. Use printf, or remove this function if only the host calls it.");
    if (has(made, 0, "vector string") && !log_span_holds(made->words, "expected"))
        return advise(fault, "Device code has no containers. Use a pointer and a length.");
    if (log_span_holds(made->words, "namespace \"std\" has no member"))
        return advise(fault, "Device code has only part of std. Try cuda::std, from <cuda/std/...>.");
    return false;
}

static bool advise_on_namespace(const mistake *made, problem *fault) {
    if (!log_span_holds(made->words, "name followed by \"::\""))
        return false;
    if (has(made, 0, "torch at c10 thrust"))
        return advise(
            fault, "That library's types are not available. Use plain ones, such as a pointer and its sizes.");
    if (has(made, 0, "cg"))
        return advise(fault, "Add `namespace cg = cooperative_groups;`.");
    return advise(fault, "Add its #include if it is the CUDA Toolkit's, or else paste its definition.");
}

static bool advise_on_spelling(const mistake *made, problem *fault) {
    const char *meant = code_spelling_guess(made->text, made->token);
    if (meant)
        problem_add(fault, " Did you mean %s?", meant);
    return meant != NULL;
}

// Gives the word in capitals that has the error among its arguments, as in LOOP(i, n), or NULL.
static const code_token *find_macro_around(const mistake *made) {
    ptrdiff_t at = made->token - made->text->code.at, back = 1;
    while (back < at && !has(made, -back, "( ) ; { }"))
        back++;
    if (back >= at || !has(made, -back, "("))
        return NULL;
    const code_token *name = made->token - back - 1;
    size_t capitals = strspn(made->text->text.data + name->start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return name->word && capitals >= name->length ? name : NULL;
}

static void advise_on_source(const code_unit *unit, const mistake *made, size_t offset, problem *fault) {
    const declaration *around = code_outline_find(&unit->outline, made->text, offset);
    bool is_undefined = log_span_holds(made->words, "is undefined");
    bool is_misspelt = is_undefined && advise_on_spelling(made, fault);
    const code_token *macro = find_macro_around(made);
    if (is_misspelt)
        advise(fault, "If not, paste its definition above this line.");
    else if (around && (around->kind == DECLARED_FUNCTION || around->kind == DECLARED_OTHER))
        advise(fault, "If this is host code, remove it: only kernels and what they use are needed.");
    else if (is_undefined && macro && !unit->outline.is_macro[macro->word])
        problem_add(fault, " If %.*s is a macro, paste its #define.",
                    (int)MIN(macro->length, CODE_LONGEST_QUOTE), made->text->text.data + macro->start);
    else if (is_undefined && has(made, 0, "rand srand time"))
        advise(fault, "Only host code can call it. Pass the values as an argument.");
    else if (is_undefined)
        advise(fault, "Check its spelling, or paste its declaration, typedef or #define above this line.");
}

static void advise_on_formula(const mistake *made, bool in_index, problem *fault) {
    bool begins_index = in_index && made->token == made->text->code.at;
    if (code_text_word(made->text, "__global__", strlen("__global__")))
        advise(fault, "A whole kernel belongs in `source`.");
    else if (code_text_word(made->text, "__device__", strlen("__device__")))
        advise(fault, "A formula cannot define functions. Use a lambda or a macro.");
    else if (log_span_holds(made->words, "return value type"))
        advise(fault, "A `return` only makes the thread idle. The value belongs in `index`.");
    else if (!log_span_holds(made->words, "is undefined"))
        return;
    else if (advise_on_spelling(made, fault))
        advise(fault, "If not, declare it in `code`, or give it in `params`.");
    else if (begins_index && has(made, 1, "=") && !has(made, 2, "="))
        advise(fault, "Give only what follows the =, or declare it in `code`.");
    else if (begins_index && has(made, 1, "["))
        advise(fault, "Give only what stands between the brackets, or declare the array in `code`.");
    else
        advise(fault, "Declare it in `code`, or give it in `params`.");
}

void compiler_advise(const code_unit *unit, const unit_place *place, log_span words, problem *fault) {
    mistake made = {place->text, code_text_token(place->text, place->offset), words};
    if (advise_on_fences(place, fault) || compiler_advise_on_character(place, fault) ||
        advise_on_wrapping(&made, fault) || advise_on_copying(&made, fault) ||
        advise_on_dialect(&made, fault) || advise_on_namespace(&made, fault) || advise_on_cuda(&made, fault) ||
        advise_on_punctuation(&made, fault))
        return;
    if (unit->index_line)
        advise_on_formula(&made, place->text == &unit->tail, fault);
    else
        advise_on_source(unit, &made, place->offset, fault);
}
