#include "ptx/source/prelude.h"

#include <string.h>

// The 64-bit types are long long, as in the toolkit's own headers under NVRTC.
static const struct {
    const char *name, *type;
} aliases[] = {{"int8_t", "signed char"},  {"uint8_t", "unsigned char"},
               {"int16_t", "short"},       {"uint16_t", "unsigned short"},
               {"int32_t", "int"},         {"uint32_t", "unsigned"},
               {"int64_t", "long long"},   {"uint64_t", "unsigned long long"},
               {"intptr_t", "long long"},  {"uintptr_t", "unsigned long long"},
               {"uchar", "unsigned char"}, {"ushort", "unsigned short"},
               {"uint", "unsigned"},       {"ulong", "unsigned long"},
               {"ssize_t", "long"}};

static const struct {
    const char *words, *lines;
} needs[] = {
    {"sqrt cbrt fabs exp exp2 log log2 log10 floor ceil round trunc sin cos tan atan tanh pow fmod fmin fmax "
     "atan2 hypot",
     "#include <gridlens/math>\n"},
    {"std", "#include <gridlens/std>\n"},
    {"half half2 __half __half2 __float2half __half2float", "#include <cuda_fp16.h>\n"},
    {"nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162 __float2bfloat16", "#include <cuda_bf16.h>\n"},
    {"cooperative_groups", "#include <cooperative_groups.h>\n"},
    {"cuComplex cuFloatComplex cuDoubleComplex", "#include <cuComplex.h>\n"},
    {"cufftComplex", "#include <cuComplex.h>\ntypedef cuComplex cufftComplex;\n"},
    {"cufftDoubleComplex", "#include <cuComplex.h>\ntypedef cuDoubleComplex cufftDoubleComplex;\n"},
    {"cufftReal", "typedef float cufftReal;\n"},
    {"cufftDoubleReal", "typedef double cufftDoubleReal;\n"},
    {"nvcuda", "#include <mma.h>\n"},
    {"CUDA_VERSION", "#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)\n"},
};

// Tells the type in `const half *x` from the variable in `int half` and the member in `cuda::std`.
static bool names_something_else(const code_text *text, const code_token *token) {
    if (token == text->code.at)
        return false;
    const code_token *before = token - 1;
    if (code_token_is(text, before, "::"))
        return before > text->code.at && before[-1].word && !code_token_is(text, before - 1, "std");
    return code_token_among(text, before,
                            ". -> int unsigned long short float double auto size_t uint uint32_t");
}

// Whether the text uses one of the words in the way that a header means it.
static bool uses(const code_text *text, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        uint32_t word = code_text_word(text, words, length);
        for (const code_token *token = text->code.at; word && token->kind != CODE_END; token++) {
            if (token->word != word || token->blank)
                continue;
            if (!names_something_else(text, token) && !token->declares)
                return true;
            if (!code_token_is(text, token - (token > text->code.at), "::"))
                word = 0; // the user's own
        }
        for (const code_token *token = text->directives.at; word && token->kind != CODE_END; token++)
            if (token->word == word && !token->declares)
                return true;
    }
    return false;
}

static bool has_own(const code_text *text, const char *name) {
    uint32_t word = code_text_word(text, name, strlen(name));
    for (const code_token *token = text->code.at; word && token->kind != CODE_END; token++)
        if (token->word == word && token->declares && !token->blank)
            return true;
    return false;
}

void code_prelude_write(const code_text *const *texts, size_t count, buffer *out) {
    buffer_add_string(out, "#line 1 \"gridlens/prelude\"\n#include <gridlens/constants>\n");
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        bool is_taken = false;
        for (size_t j = 0; j < count; j++)
            is_taken |= has_own(texts[j], aliases[i].name);
        if (!is_taken)
            buffer_print(out, "typedef %s %s;\n", aliases[i].type, aliases[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        bool is_used = false;
        for (size_t j = 0; j < count; j++)
            is_used |= uses(texts[j], needs[i].words);
        if (is_used)
            buffer_add_string(out, needs[i].lines);
    }
}
