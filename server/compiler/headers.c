#include "compiler/headers.h"

#include "base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EMBED(name)                                                                                            \
    __asm__(".pushsection .rodata\nembedded_" #name ":\n.incbin \"" GRIDLENS_HEADERS "/" #name                 \
            ".inc\"\n.byte 0\n.popsection");                                                                   \
    extern const char embedded_##name[]

EMBED(constants);
EMBED(cub);
EMBED(math);
EMBED(std);

static const struct {
    const char *name, *text;
} embedded[] = {{"gridlens/constants", embedded_constants},
                {"gridlens/math", embedded_math},
                {"gridlens/std", embedded_std},
                {"cub/cub.cuh", embedded_cub}};

// The prelude supplies what device code takes from these, whether or not it includes them.
static char empty[] =
    "assert.h ctype.h errno.h float.h inttypes.h limits.h malloc.h math.h memory.h stdarg.h stdbool.h stddef.h "
    "stdint.h stdio.h stdlib.h string.h time.h cassert cctype cerrno cfloat cinttypes climits cmath cstdarg "
    "cstddef cstdint cstdio cstdlib cstring ctime algorithm initializer_list limits new type_traits utility "
    "cuda.h cuda_runtime.h cuda_runtime_api.h device_functions.h device_launch_parameters.h "
    "device_atomic_functions.h math_functions.h sm_20_atomic_functions.h sm_60_atomic_functions.h "
    // Only host code uses the rest.
    "array atomic bitset chrono complex deque exception filesystem fstream functional iomanip iostream "
    "iterator list map memory mutex numeric optional ostream queue random set sstream stack stdexcept string "
    "string_view thread tuple unordered_map unordered_set vector bits/stdc++.h conio.h fcntl.h getopt.h mpi.h "
    "omp.h pthread.h sys/stat.h sys/time.h sys/types.h unistd.h windows.h cublas.h cublasLt.h cublas_v2.h "
    "cuda_profiler_api.h cudnn.h cufft.h cusolverDn.h cusparse.h nccl.h nvToolsExt.h "
    "nvtx3/nvToolsExt.h helper_cuda.h helper_functions.h helper_string.h helper_timer.h thrust/copy.h "
    "thrust/device_ptr.h thrust/device_vector.h thrust/execution_policy.h thrust/fill.h thrust/host_vector.h "
    "thrust/reduce.h thrust/scan.h thrust/sequence.h thrust/sort.h thrust/transform.h torch/all.h "
    "torch/extension.h torch/library.h torch/torch.h torch/types.h ATen/ATen.h ATen/cuda/CUDAContext.h "
    "c10/cuda/CUDAException.h c10/cuda/CUDAGuard.h c10/cuda/CUDAStream.h pybind11/pybind11.h";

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

void headers_find(header_set *headers) {
    for (size_t i = 0; i < COUNT_OF(embedded); i++)
        add_built_in(headers, embedded[i].name, embedded[i].text);
    for (char *rest = empty; rest;)
        add_built_in(headers, strsep(&rest, " "), "\n");
    static char toolkit[] = GRIDLENS_TOOLKIT_FOLDERS;
    for (char *rest = toolkit; rest;) {
        const char *folder = strsep(&rest, ":");
        add_folder(headers, folder, ".");
        add_folder(headers, folder, "cccl");
    }
    const char *home = getenv("CUDA_HOME");
    if (headers->folder_count == 0 && home) {
        add_folder(headers, home, "include");
        add_folder(headers, home, "include/cccl");
    }
}
