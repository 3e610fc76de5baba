# With a minimum of 3.25, FindCUDAToolkit in CMake 3.25.1, which Debian 12 has, fails on toolkits without nvToolsExt.
cmake_minimum_required(VERSION 3.24...3.25)

set(chosen_architectures "${CMAKE_CUDA_ARCHITECTURES}")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build")
project(gridlens VERSION 0.1.0 LANGUAGES C CXX CUDA)

# Code for each GPU generation from Turing on. Tegra chips do not take other chips' code, so the driver compiles the
# PTX of 80 for sm_87 and sm_88, and that of 90 for sm_110 and for generations to come.
set(GRIDLENS_ALL_ARCHITECTURES "75-real;80;90;100-real;120-real" CACHE INTERNAL "")
if(NOT chosen_architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${GRIDLENS_ALL_ARCHITECTURES}" CACHE STRING "GPU generations to build for" FORCE)
endif()

option(GRIDLENS_TESTS "Build the tests" OFF)
option(GRIDLENS_BENCH "Build the benchmarks and their peers" OFF)
option(GRIDLENS_WERROR "Treat warnings as errors" OFF)
option(GRIDLENS_INSTALL_HEADERS "Install a copy of the CUDA Toolkit's device headers" ON)
set(GRIDLENS_SANITIZE "" CACHE STRING "Sanitizers for the host code, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

find_package(CUDAToolkit 12.8 REQUIRED)
find_package(Threads REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
pkg_check_modules(GNUTLS REQUIRED IMPORTED_TARGET gnutls)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

# The backends give the same bits only if neither compiler fuses a multiplication with an addition.
add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wconversion;-fstack-protector-strong>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--threads=0;-lineinfo;-Xfatbin=-compress-all;-Xcompiler=-Wall,-Wextra>")
add_link_options(LINKER:-z,relro,-z,now)
add_compile_definitions(_GNU_SOURCE GRIDLENS_VERSION="${PROJECT_VERSION}")
if(GRIDLENS_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(GRIDLENS_SANITIZE)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C>:-fsanitize=${GRIDLENS_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer;-g;-O1>")
    add_link_options(-fsanitize=${GRIDLENS_SANITIZE})
endif()

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(installed_headers cuda/include) # from the folder of gridlens-compiler

add_subdirectory(cuda)
add_subdirectory(server)
add_subdirectory(clients/cli)
add_subdirectory(deploy)
if(GRIDLENS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(GRIDLENS_BENCH)
    add_subdirectory(tests/bench)
endif()
