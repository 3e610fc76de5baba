if(NOT TARGET CUDA::nvrtc)
    message(FATAL_ERROR "The CUDA Toolkit lacks NVRTC. Install its cuda-nvrtc-dev package.")
endif()

add_library(gridlens_compiler OBJECT compile.c confine.c headers.c main.c snapshot.c)
target_include_directories(gridlens_compiler PRIVATE ..)
target_include_directories(gridlens_compiler SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# The library's path, because the CUDA::nvrtc target can bring the driver with it.
target_link_libraries(gridlens_compiler PUBLIC ${CUDA_nvrtc_LIBRARY} PkgConfig::SECCOMP)

string(REPLACE aarch64 sbsa processor ${CMAKE_SYSTEM_PROCESSOR}) # as the toolkit names it
list(JOIN CUDAToolkit_INCLUDE_DIRS ":" folders)
file(GLOB embedded CONFIGURE_DEPENDS headers/*.inc ${PROJECT_SOURCE_DIR}/cuda/core/*.h ${PROJECT_SOURCE_DIR}/cuda/sweep/*.cuh)
set_source_files_properties(headers.c PROPERTIES OBJECT_DEPENDS "${embedded}")
target_compile_definitions(gridlens_compiler PRIVATE
    GRIDLENS_INSTALLED_HEADERS="${installed_headers}" GRIDLENS_TOOLKIT_FOLDERS="${folders}"
    GRIDLENS_TOOLKIT_TARGET="targets/${processor}-linux" GRIDLENS_ROOT="${PROJECT_SOURCE_DIR}")

# Sanitizers cannot run under its caps and filter. RPATH, unlike RUNPATH, also serves NVRTC's own dlopen.
target_compile_options(gridlens_compiler PRIVATE -fno-sanitize=all)
target_link_options(gridlens_compiler INTERFACE -fno-sanitize=all LINKER:--disable-new-dtags)

add_executable(gridlens-compiler)
target_link_libraries(gridlens-compiler PRIVATE gridlens_compiler)
