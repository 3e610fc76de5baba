#include "compiler/headers.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each is its symbol, its name in an #include, and its file.
#define USERS_HEADER(X, symbol, name) X(symbol, name, "server/compiler/headers/" #symbol ".inc")
#define USERS_HEADERS(X)                                                                                       \
    USERS_HEADER(X, constants, "gridlens/constants")                                                           \
    USERS_HEADER(X, math, "gridlens/math")                                                                     \
    USERS_HEADER(X, std, "gridlens/std")                                                                       \
    USERS_HEADER(X, cub, "cub/cub.cuh")

#define CORE_HEADER(X, name) X(core_##name, "core/" #name ".h", "cuda/core/" #name ".h")
#define SWEEP_HEADER(X, name) X(sweep_##name, "sweep/" #name ".cuh", "cuda/sweep/" #name ".cuh")
#define OWN_HEADERS(X)                                                                                         \
    CORE_HEADER(X, atomic)                                                                                     \
    CORE_HEADER(X, claim)                                                                                      \
    CORE_HEADER(X, known)                                                                                      \
    CORE_HEADER(X, layout)                                                                                     \
    CORE_HEADER(X, marks)                                                                                      \
    CORE_HEADER(X, operation)                                                                                  \
    CORE_HEADER(X, portable)                                                                                   \
    CORE_HEADER(X, sweep)                                                                                      \
    CORE_HEADER(X, traffic)                                                                                    \
    CORE_HEADER(X, visit)                                                                                      \
    CORE_HEADER(X, warp_cost)                                                                                  \
    SWEEP_HEADER(X, claims)                                                                                    \
    SWEEP_HEADER(X, lockstep)                                                                                  \
    SWEEP_HEADER(X, notes)                                                                                     \
    SWEEP_HEADER(X, player)                                                                                    \
    SWEEP_HEADER(X, scout)                                                                                     \
    SWEEP_HEADER(X, tally)                                                                                     \
    SWEEP_HEADER(X, traffic)                                                                                   \
    SWEEP_HEADER(X, walk)

#define EMBED(symbol, name, file)                                                                              \
    __asm__(".pushsection .rodata\nembedded_" #symbol ":\n.incbin \"" GRIDLENS_ROOT "/" file                   \
            "\"\n.byte 0\n.popsection");                                                                       \
    extern const char embedded_##symbol[];

USERS_HEADERS(EMBED)
OWN_HEADERS(EMBED)

// The prelude supplies what device code takes from these, whether or not it includes them.
static char empty[] =
    "assert.h ctype.h errno.h float.h inttypes.h limits.h malloc.h math.h memory.h stdarg.h stdbool.h stddef.h "
    "stdint.h stdio.h stdlib.h string.h time.h cassert cctype cerrno cfloat cinttypes climits cmath cstdarg "
    "cstddef cstdint cstdio cstdlib cstring ctime algorithm initializer_list limits new type_traits utility "
    "cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h device_launch_parameters.h "
    "device_atomic_functions.h math_functions.h sm_20_atomic_functions.h sm_60_atomic_functions.h "
    // Only host code uses the rest. ptx/source/libraries.c knows the other libraries of that kind.
    "any array atomic barrier bit bitset ccomplex cfenv charconv chrono clocale codecvt compare complex "
    "concepts "
    "condition_variable csetjmp csignal cstdbool cuchar cwchar cwctype deque exception execution filesystem "
    "format "
    "forward_list fstream functional future iomanip ios iosfwd iostream istream iterator latch list locale map "
    "memory memory_resource mutex numbers numeric optional ostream print queue random ranges ratio regex "
    "semaphore set "
    "shared_mutex source_location span sstream stack stdexcept stop_token streambuf string string_view "
    "system_error thread tuple typeindex typeinfo unordered_map unordered_set valarray variant vector "
    "bits/stdc++.h complex.h fenv.h iso646.h locale.h setjmp.h signal.h stdalign.h wchar.h wctype.h "
    "thrust/copy.h thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h thrust/fill.h "
    "thrust/host_vector.h thrust/reduce.h thrust/scan.h thrust/sequence.h thrust/sort.h thrust/transform.h";

static void add_built_in(header_set *headers, const char *name, const char *text) {
    if (headers->count == HEADERS_MOST_BUILT_IN)
        abort();
    headers->names[headers->count] = name;
    headers->texts[headers->count++] = text;
}

static void add_folder(header_set *headers, const char *parent, const char *name) {
    char path[PATH_MAX];
    if (headers->folder_count == HEADERS_MOST_FOLDERS ||
        snprintf(path, sizeof path, "%s/%s", parent, name) >= (int)sizeof path)
        return;
    char *folder = headers->folders[headers->folder_count];
    if (!realpath(path, folder))
        return;
    for (size_t i = 0; i < headers->folder_count; i++)
        if (strcmp(headers->folders[i], folder) == 0)
            return;
    headers->folder_count++;
}

static void add_toolkit(header_set *headers, const char *root, const char *folder) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", root, folder) >= (int)sizeof path)
        return;
    add_folder(headers, path, ".");
    add_folder(headers, path, "cccl");
}

// Takes the first that exists: the copy installed with this program, the build's toolkit, or CUDA_HOME.
static void find_toolkit(header_set *headers) {
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program))
        add_toolkit(headers, dirname(program), GRIDLENS_INSTALLED_HEADERS);
    static char built_with[] = GRIDLENS_TOOLKIT_FOLDERS;
    for (char *rest = headers->folder_count ? NULL : built_with; rest;)
        add_toolkit(headers, "", strsep(&rest, ":"));
    const char *home = getenv("CUDA_HOME");
    if (headers->folder_count == 0 && home)
        add_toolkit(headers, home, GRIDLENS_TOOLKIT_TARGET "/include"); // in a conda environment, only here
    if (headers->folder_count == 0 && home)
        add_toolkit(headers, home, "include");
}

void headers_find(header_set *headers) {
#define ADD(symbol, name, file) add_built_in(headers, name, embedded_##symbol);
    USERS_HEADERS(ADD)
    for (char *rest = empty; rest;)
        add_built_in(headers, strsep(&rest, " "), "\n");
    headers->users_count = headers->count;
    OWN_HEADERS(ADD)
    find_toolkit(headers);
}
