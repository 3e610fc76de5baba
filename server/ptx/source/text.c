#include "ptx/source/text.h"

#include "ptx/source/brackets.h"
#include "ptx/source/pasted.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_continuation_byte(char c) {
    return ((unsigned char)c & 0xC0) == 0x80;
}

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

// Steps over spaces, comments and joined lines, up to a token or the end of a line. It erases the marks of
// Markdown and notebooks, and moves a backslash past the spaces that end its line, which nvcc overlooks.
static char *skip_space(code_text *text, char *at) {
    for (size_t length;;) {
        if (starts_with(at, "\\\n")) {
            at += 2;
        } else if (starts_with(at, "//")) {
            while (*at && (*at != '\n' || at[-1] == '\\'))
                at++;
        } else if (starts_with(at, "/*")) {
            char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (*at == '\\' && at[1 + (length = strspn(at + 1, " \t"))] == '\n') {
            *at = ' ';
            at[length] = '\\';
        } else if ((length = pasted_mark_length(at, at == text->text.data || at[-1] == '\n'))) {
            if (starts_with(at, "```") || *at == '~')
                text->fences[text->fences[0] != 0] = (uint32_t)(at + length - text->text.data);
            at = (char *)memset(at, ' ', length) + length;
        } else if (*at != '\n' && isspace((unsigned char)*at)) {
            at++;
        } else {
            return at;
        }
    }
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *skip_raw_string(const char *quote) {
    char closing[20] = ")";
    size_t length = 0;
    while (length < 16 && quote[1 + length] && quote[1 + length] != '(')
        length++;
    if (quote[1 + length] != '(')
        return skip_quoted(quote);
    memcpy(closing + 1, quote + 1, length);
    closing[1 + length] = '"';
    const char *end = strstr(quote + length + 2, closing);
    return end ? end + length + 2 : quote + strlen(quote);
}

static const char *skip_token(const char *start, uint8_t *kind) {
    const char *at = start;
    if (isdigit((unsigned char)*at)) {
        *kind = CODE_NUMBER;
        while (is_word_character(*at) || *at == '.' || (*at == '\'' && isalnum((unsigned char)at[1])))
            at++;
        return at;
    }
    while (is_word_character(*at))
        at++;
    *kind = CODE_STRING;
    if (at > start && at - start <= 3 && *at == '"' && at[-1] == 'R')
        return skip_raw_string(at);
    if (at == start && (*at == '"' || *at == '\''))
        return skip_quoted(at);
    *kind = at > start ? CODE_WORD : CODE_MARK;
    if (at > start)
        return at;
    return at + (starts_with(at, "<<<") ? 3 : starts_with(at, "::") || starts_with(at, "->") ? 2 : 1);
}

// Takes the list's memory, even if it failed to grow.
static bool finish_tokens(const code_text *text, buffer *list, code_tokens *tokens) {
    const code_token end = {.start = (uint32_t)text->text.length, .partner = tokens->count, .kind = CODE_END};
    buffer_add(list, &end, sizeof end);
    tokens->at = (code_token *)list->data;
    return !list->failed;
}

// It erases as it goes, so a second scan could find other tokens. It stops at one more than the most.
static bool scan(code_text *text) {
    bool line_is_new = true, in_directive = false;
    buffer code = {0}, directives = {0};
    for (char *at = skip_space(text, text->text.data);
         *at && text->code.count + text->directives.count <= CODE_MOST_TOKENS; at = skip_space(text, at)) {
        if (*at == '\n') {
            line_is_new = true;
            in_directive = false;
            at++;
            continue;
        }
        code_token token = {.start = (uint32_t)(at - text->text.data),
                            .begins_directive = line_is_new && *at == '#'};
        token.length = (uint32_t)(skip_token(at, &token.kind) - at);
        at += token.length;
        in_directive |= token.begins_directive;
        line_is_new = false;
        token.partner = in_directive ? text->directives.count++ : text->code.count++;
        buffer_add(in_directive ? &directives : &code, &token, sizeof token);
    }
    bool has_code = finish_tokens(text, &code, &text->code);
    return finish_tokens(text, &directives, &text->directives) && has_code;
}

static int compare_spelling(const char *text, const code_token *token, const char *spelling, size_t length) {
    if (token->length != length)
        return token->length < length ? -1 : 1;
    return memcmp(text + token->start, spelling, length);
}

static int compare_words(const void *a, const void *b, void *text) {
    const code_token *other = *(code_token *const *)b;
    return compare_spelling(text, *(code_token *const *)a, (char *)text + other->start, other->length);
}

// Sorted and not hashed, so that no choice of names makes it slow.
static void number_words(code_text *text) {
    code_token **words = text->words;
    size_t count = 1;
    code_tokens lists[] = {text->code, text->directives};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t i = 0; i < lists[list].count; i++)
            if (lists[list].at[i].kind == CODE_WORD)
                words[count++] = &lists[list].at[i];
    qsort_r(words + 1, count - 1, sizeof(code_token *), compare_words, text->text.data);
    text->word_count = 1;
    for (size_t i = 1; i < count; i++) {
        if (i == 1 || compare_words(&words[i], &words[text->word_count - 1], text->text.data) != 0)
            words[text->word_count++] = words[i];
        words[i]->word = text->word_count - 1;
    }
}

bool code_text_read(code_text *text, const char *original, problem *fault) {
    pasted_clean(original, &text->text);
    if (text->text.failed || !scan(text))
        return problem_no_memory(fault);
    if (text->code.count + text->directives.count > CODE_MOST_TOKENS)
        return problem_set(fault, PROBLEM_TOO_MUCH_WORK, "The code is too long. The limit is %d tokens.",
                           CODE_MOST_TOKENS);
    text->words = calloc(text->code.count + text->directives.count + 1, sizeof(code_token *));
    if (!text->words)
        return problem_no_memory(fault);
    code_brackets_pair(text);
    number_words(text);
    return true;
}

void code_text_free(code_text *text) {
    buffer_free(&text->text);
    free(text->code.at);
    free(text->directives.at);
    free(text->words);
    *text = (code_text){0};
}

bool code_token_is(const code_text *text, const code_token *token, const char *spelling) {
    return compare_spelling(text->text.data, token, spelling, strlen(spelling)) == 0;
}

bool code_token_among(const code_text *text, const code_token *token, const char *spellings) {
    while (*spellings) {
        size_t length = strcspn(spellings, " ");
        if (compare_spelling(text->text.data, token, spellings, length) == 0)
            return true;
        spellings += length + (spellings[length] == ' ');
    }
    return false;
}

uint32_t code_text_word(const code_text *text, const char *spelling, size_t length) {
    for (uint32_t low = 1, high = text->word_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = compare_spelling(text->text.data, text->words[middle], spelling, length);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

const code_token *code_text_token(const code_text *text, size_t offset) {
    const code_token *token = text->code.at;
    while (token->kind != CODE_END && token->start < offset)
        token++;
    return token;
}

uint32_t code_directive_end(const code_text *text, uint32_t first) {
    do
        first++;
    while (first < text->directives.count && !text->directives.at[first].begins_directive);
    return first;
}

void code_text_render(const code_text *text, size_t end, buffer *out) {
    char *copy = buffer_repeat(out, ' ', end);
    if (!copy)
        return;
    memcpy(copy, text->text.data, end);
    code_tokens lists[] = {text->code, text->directives};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const code_token *token = lists[list].at; token->start < end; token++)
            for (size_t i = token->start; token->blank && i < MIN(token->start + token->length, end); i++)
                copy[i] = copy[i] == '\n' ? '\n' : ' ';
}

void code_text_render_bare(const code_text *text, buffer *out) {
    const char *data = text->text.data;
    char *copy = buffer_repeat(out, ' ', text->text.length);
    for (size_t i = 0; copy && i < text->text.length; i++)
        if (data[i] == '\n' || starts_with(data + i, "\\\n"))
            copy[i] = data[i];
    code_tokens lists[] = {text->code, text->directives};
    for (size_t list = 0; copy && list < COUNT_OF(lists); list++)
        for (const code_token *token = lists[list].at; token->kind != CODE_END; token++)
            if (!token->blank && token->kind != CODE_STRING)
                memcpy(copy + token->start, data + token->start, token->length);
}

text_place code_text_place(const code_text *text, size_t offset) {
    text_place place = {offset, 1, 1};
    for (const char *at = text->text.data; at < text->text.data + offset; at++) {
        place.line += *at == '\n';
        place.column = *at == '\n' ? 1 : place.column + !is_continuation_byte(*at);
    }
    return place;
}

size_t code_text_offset(const char *text, uint64_t line, uint64_t column) {
    const char *at = text;
    for (const char *end; line > 1 && (end = strchr(at, '\n')) && end[1]; line--)
        at = end + 1;
    size_t length = strcspn(at, "\n");
    return (size_t)(at - text) + (line > 1 ? length : MIN(length, column - 1));
}
