// Launches kernels from cubins, one after another, and stops at the first that fails.
// Usage: launcher SECONDS LAUNCH_FILE...
//
// A launch file is words with spaces between them:
//   cubin, symbol, grid (3), block (3), shared bytes, cooperative (0 or 1),
//   the number of buffers, and for each the file that holds its bytes,
//   the number of parameters, and for each its size, its bytes, the number of pointers in it,
//   and for each of those its offset and its buffer.
// Each launch ends in one line: "launcher: " and then "done", "faulted", "hung" or "refused".
#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

// The names go through cuda.h's macros, which add their versions.
#define QUOTE(name) #name
#define DRIVER(name) reinterpret_cast<decltype(&name)>(find_in_driver(QUOTE(name)))
#define MUST(name, ...) require(DRIVER(name)(__VA_ARGS__), #name)

using Bytes = std::vector<char>;

[[noreturn]] static void stop(const char *outcome, const std::string &why) {
    std::printf("launcher: %s: %s\n", outcome, why.c_str());
    std::exit(1);
}

static void *find_in_driver(const char *name) {
    static void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *found = driver ? dlsym(driver, name) : nullptr;
    if (!found)
        stop("refused", dlerror());
    return found;
}

static void require(CUresult result, const std::string &call) {
    if (result == CUDA_SUCCESS)
        return;
    const char *name = nullptr;
    DRIVER(cuGetErrorName)(result, &name);
    const bool is_kernels_fault = result == CUDA_ERROR_ILLEGAL_ADDRESS ||
                                  (result >= CUDA_ERROR_ASSERT && result <= CUDA_ERROR_LAUNCH_FAILED);
    stop(is_kernels_fault ? "faulted" : "refused", call + " gave " + (name ? name : std::to_string(result)));
}

static void give_up(int) {
    static const char line[] = "launcher: hung\n";
    _exit(write(STDOUT_FILENO, line, sizeof line - 1) < 0 ? 2 : 1);
}

template <typename T = unsigned>
static T next(std::istream &words) {
    T word;
    if (!(words >> word))
        stop("refused", "the launch file is missing or cut short");
    return word;
}

static CUdeviceptr upload(const std::filesystem::path &path) {
    std::ifstream file(path, std::ios::binary);
    const Bytes bytes(std::istreambuf_iterator<char>(file), {});
    CUdeviceptr buffer;
    MUST(cuMemAlloc, &buffer, bytes.size());
    MUST(cuMemcpyHtoD, buffer, bytes.data(), bytes.size());
    return buffer;
}

static Bytes read_parameter(std::istream &words, const std::vector<CUdeviceptr> &buffers) {
    Bytes bytes(next(words));
    for (char &byte : bytes)
        byte = static_cast<char>(next(words));
    for (unsigned left = next(words); left; left--) {
        const unsigned offset = next(words), buffer = next(words);
        std::memcpy(&bytes.at(offset), &buffers.at(buffer), sizeof(CUdeviceptr));
    }
    return bytes;
}

static void launch(const std::filesystem::path &path, unsigned seconds) {
    std::ifstream words(path);
    CUmodule module;
    CUfunction kernel;
    MUST(cuModuleLoad, &module, (path.parent_path() / next<std::string>(words)).c_str());
    MUST(cuModuleGetFunction, &kernel, module, next<std::string>(words).c_str());
    unsigned grid[3], block[3];
    for (unsigned &size : grid)
        size = next(words);
    for (unsigned &size : block)
        size = next(words);
    const unsigned shared_bytes = next(words), is_cooperative = next(words);

    std::vector<CUdeviceptr> buffers(next(words));
    for (CUdeviceptr &buffer : buffers)
        buffer = upload(path.parent_path() / next<std::string>(words));
    std::vector<Bytes> parameters(next(words));
    std::vector<void *> addresses;
    for (Bytes &parameter : parameters) {
        parameter = read_parameter(words, buffers);
        addresses.push_back(parameter.data());
    }

    alarm(seconds);
    if (is_cooperative)
        MUST(cuLaunchCooperativeKernel, kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2],
             shared_bytes, nullptr, addresses.data());
    else
        MUST(cuLaunchKernel, kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
             nullptr, addresses.data(), nullptr);
    require(DRIVER(cuStreamSynchronize)(nullptr), "the kernel");
    alarm(0);

    for (CUdeviceptr buffer : buffers)
        MUST(cuMemFree, buffer);
    MUST(cuModuleUnload, module);
    std::puts("launcher: done");
    std::fflush(stdout);
}

int main(int count, char **words) {
    if (count < 3)
        stop("refused", "give SECONDS LAUNCH_FILE...");
    std::signal(SIGALRM, give_up);
    CUdevice device;
    CUcontext context;
    MUST(cuInit, 0);
    MUST(cuDeviceGet, &device, 0);
    MUST(cuDevicePrimaryCtxRetain, &context, device);
    MUST(cuCtxSetCurrent, context);
    for (int i = 2; i < count; i++)
        launch(words[i], static_cast<unsigned>(std::atoi(words[1])));
    MUST(cuDevicePrimaryCtxRelease, device);
}
