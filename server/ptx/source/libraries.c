#include "ptx/source/libraries.h"

#include <string.h>

// Each is how the names of a library's headers begin. compiler/headers.c has the standard ones.
static const char headers[] =
    "sys/ linux/ conio.h direct.h dirent.h dlfcn.h fcntl.h getopt.h mpi.h omp.h pthread.h strings.h tchar.h "
    "unistd.h windows.h Windows.h "
    "cub/device/ cublas.h cublasLt.h cublas_v2.h cuda_gl_interop.h cuda_profiler_api.h cuda_texture_types.h "
    "cudnn.h cufft.h cusolverDn.h cusparse.h helper_cuda.h helper_functions.h helper_gl.h helper_image.h "
    "helper_string.h helper_timer.h nccl.h nvml.h nvToolsExt.h nvtx3/ "
    "ATen/ c10/ THC/ torch/ pybind11/ nanobind/ numpy/ Python.h mex.h gpu/mxGPUArray.h "
    "GL/ GLFW/ SDL2/ opencv2/ stb_image boost/ fmt/ gtest/ spdlog/ ";

static const char namespaces[] = "at boost c10 cv nanobind pybind11 thrust torch";
static const char within_std[] = "chrono chrono_literals filesystem literals placeholders string_literals "
                                 "this_thread";

bool code_libraries_opens(const code_text *text, const code_outline *outline, const declaration *declared) {
    const code_token *first = &text->code.at[declared->first], *end = &text->code.at[declared->end];
    if (!code_token_is(text, first, "using") || !code_token_is(text, first + 1, "namespace"))
        return false;
    for (const code_token *token = first + 2; token < end; token++)
        if (code_token_among(text, token, namespaces) || code_token_among(text, token, within_std))
            return !outline->is_namespace[token->word];
    return false;
}

static bool is_of_library(const char *header, bool needs_thrust) {
    for (const char *start = headers; *start; start = strchr(start, ' ') + 1)
        if (strncmp(header, start, strcspn(start, " ")) == 0)
            return true;
    return !needs_thrust && strncmp(header, "thrust/", strlen("thrust/")) == 0;
}

void code_libraries_drop_includes(code_text *text, bool needs_thrust) {
    code_token *tokens = text->directives.at;
    for (uint32_t first = 0, end; first < text->directives.count; first = end) {
        end = code_directive_end(text, first);
        if (end - first < 3 || !code_token_is(text, &tokens[first + 1], "include") ||
            !is_of_library(text->text.data + tokens[first + 2].start + 1, needs_thrust))
            continue;
        for (uint32_t at = first; at < end; at++)
            tokens[at].blank = true;
    }
}
