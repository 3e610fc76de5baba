// Names are matched by spelling alone. That may keep too much, but never changes which overload a call picks.
#include "ptx/source/prune.h"

#include "ptx/source/libraries.h"

#include <stdlib.h>
#include <string.h>

typedef enum { UNSEEN, MENTIONED, CALLED } word_use;

// One of the declarations of a word, in a list that ends at 0.
typedef struct {
    uint32_t declaration, next;
} word_link;

typedef struct {
    code_text *text;
    code_outline *outline;
    uint8_t *uses;    // for each word
    uint32_t *firsts; // for each word, in `links`
    word_link *links;
    uint32_t *pending; // declarations that are kept, and not yet read
    uint32_t pending_count;
} pruner;

static code_token *tokens_of(const pruner *work, const declaration *declared) {
    return declared->is_macro ? work->text->directives.at : work->text->code.at;
}

static void link_words(pruner *work) {
    for (uint32_t i = 0, count = 1; i < work->outline->count; i++) {
        const declaration *declared = &work->outline->at[i];
        const code_token *tokens = tokens_of(work, declared);
        for (uint32_t at = declared->first; at < declared->end; at++)
            if (tokens[at].declares) {
                work->links[count] = (word_link){i, work->firsts[tokens[at].word]};
                work->firsts[tokens[at].word] = count++;
            }
    }
}

static void keep(pruner *work, uint32_t index) {
    declaration *declared = &work->outline->at[index];
    if (declared->is_kept || declared->kind == DECLARED_LAUNCHER)
        return;
    declared->is_kept = true;
    work->pending[work->pending_count++] = index;
}

// A kernel's variable often shares its name with a host function, so only a call keeps one of those.
static void use_word(pruner *work, uint32_t word, word_use use) {
    if (!word || work->uses[word] >= use)
        return;
    work->uses[word] = (uint8_t)use;
    for (uint32_t link = work->firsts[word]; link; link = work->links[link].next) {
        uint32_t index = work->links[link].declaration;
        const declaration *declared = &work->outline->at[index];
        if (use == CALLED || declared->kind != DECLARED_FUNCTION || declared->is_template)
            keep(work, index);
    }
}

static void read_uses(pruner *work, const declaration *declared) {
    const code_token *tokens = tokens_of(work, declared);
    for (const code_token *token = tokens + declared->first; token < tokens + declared->end; token++)
        if (!token->declares || token != tokens + declared->name)
            use_word(work, token->word,
                     declared->is_macro || code_token_is(work->text, token + 1, "(") ? CALLED : MENTIONED);
}

static bool holds(const pruner *work, const declaration *declared, const char *spellings) {
    const code_token *tokens = tokens_of(work, declared);
    for (uint32_t at = declared->first; at < declared->end; at++)
        if (code_token_among(work->text, &tokens[at], spellings))
            return true;
    return false;
}

static bool pastes_tokens(const pruner *work, const declaration *declared) {
    const code_token *tokens = tokens_of(work, declared);
    for (uint32_t at = declared->first; declared->is_macro && at < declared->end; at++)
        if (code_token_is(work->text, &tokens[at], "#") && code_token_is(work->text, &tokens[at + 1], "#"))
            return true;
    return false;
}

// Gives whether a macro that is in use pastes tokens, and so makes names that appear nowhere.
static bool follow_uses(pruner *work) {
    bool pastes = false;
    while (work->pending_count) {
        const declaration *declared = &work->outline->at[work->pending[--work->pending_count]];
        read_uses(work, declared);
        pastes |= pastes_tokens(work, declared);
    }
    return pastes;
}

// Whether it can take effect with no mention of its name.
static bool is_root(const pruner *work, const declaration *declared, bool all_kernels) {
    if (declared->is_macro || declared->kind == DECLARED_KERNEL)
        return !declared->is_macro && all_kernels;
    if (declared->kind == DECLARED_DEVICE)
        return true;
    const code_token *first = &work->text->code.at[declared->first];
    if (code_token_is(work->text, first, "using") && declared->name == declared->end)
        return !code_libraries_opens(work->text, work->outline, declared);
    if (declared->name == declared->end) // an operator
        return !holds(work, declared, "ostream istream chrono thrust torch");
    bool specialises = declared->kind == DECLARED_OTHER && declared->is_template &&
                       code_token_is(work->text, &work->text->code.at[declared->name + 1], "<");
    return specialises || code_token_is(work->text, first, "static_assert") ||
           work->outline->is_macro[work->text->code.at[declared->name].word];
}

static void keep_needed(pruner *work, const code_text *kernel) {
    const code_outline *outline = work->outline;
    for (uint32_t i = 0; i < outline->count; i++)
        if (is_root(work, &outline->at[i], !kernel))
            keep(work, i);
    for (uint32_t i = 0; kernel && i < kernel->code.count; i++) {
        const code_token *token = &kernel->code.at[i];
        use_word(work, code_text_word(work->text, kernel->text.data + token->start, token->length), MENTIONED);
    }
    if (!follow_uses(work))
        return;
    for (uint32_t i = 0; i < outline->count; i++)
        if (outline->at[i].kind != DECLARED_FUNCTION || holds(work, &outline->at[i], "constexpr"))
            keep(work, i);
    follow_uses(work);
}

static bool is_used(const pruner *work, const char *name) {
    return work->uses[code_text_word(work->text, name, strlen(name))] != UNSEEN;
}

bool code_prune(code_text *text, code_outline *outline, const code_text *kernel, problem *fault) {
    pruner work = {.text = text,
                   .outline = outline,
                   .uses = calloc(text->word_count, 1),
                   .firsts = calloc(text->word_count, sizeof(uint32_t)),
                   .links = calloc(text->code.count + text->directives.count + 1, sizeof(word_link)),
                   .pending = calloc(outline->count + 1, sizeof(uint32_t))};
    bool ok = work.uses && work.firsts && work.links && work.pending;
    if (ok) {
        link_words(&work);
        keep_needed(&work, kernel);
        code_libraries_drop_includes(text, is_used(&work, "thrust") || is_used(&work, "cuda"));
    }
    for (const declaration *declared = outline->at; ok && declared < outline->at + outline->count; declared++)
        for (uint32_t at = declared->first; !declared->is_macro && at < declared->end; at++)
            text->code.at[at].blank = !declared->is_kept;
    free(work.uses);
    free(work.firsts);
    free(work.links);
    free(work.pending);
    return ok || problem_no_memory(fault);
}

void code_prune_directives(code_text *text) {
    code_token *tokens = text->directives.at;
    for (uint32_t first = 0, end; first < text->directives.count; first = end) {
        end = code_directive_end(text, first);
        const code_token *name = &tokens[first + 1];
        bool blank = end - first >= 2 && (name->kind == CODE_NUMBER || code_token_is(text, name, "line") ||
                                          (code_token_is(text, name, "pragma") &&
                                           code_token_among(text, name + 1, "nv_diag_suppress diag_suppress")));
        for (uint32_t at = first; at < end; at++)
            tokens[at].blank = blank;
    }
}
