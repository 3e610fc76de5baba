# Installs the licences of what is built in or copied, as this machine's copies of those things have them.
install(FILES copyright DESTINATION ${manual} COMPONENT manual)

function(install_licence name)
    foreach(path ${ARGN})
        if(EXISTS ${path})
            file(REAL_PATH ${path} path)
            install(FILES ${path} DESTINATION ${manual}/licences RENAME ${name}.txt COMPONENT manual)
            return()
        endif()
    endforeach()
    install(CODE "message(WARNING \"Found no licence text for ${name}. Add it before passing this copy on.\")"
        COMPONENT manual)
endfunction()

# NVIDIA's installer, conda-forge, NVIDIA's wheels and its apt packages each have their own place for it.
cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH programs)
file(GLOB agreements ${programs}/../dist-info/nvidia_cuda_nvrtc-*/licenses/License.txt
    /usr/share/doc/cuda-nvrtc-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}/copyright)
install_licence(cuda-toolkit ${programs}/../EULA.txt ${programs}/../LICENSE ${agreements})
install_licence(codemirror ${CODEMIRROR_DIR}/LICENSE /usr/share/doc/libjs-codemirror/copyright)
install_licence(uthash /usr/share/doc/uthash-dev/copyright)

# CUB has its licence only at the head of each file.
find_file(CUB_HEADER cub/block/block_scan.cuh PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_DEFAULT_PATH
    NO_CACHE REQUIRED)
file(READ ${CUB_HEADER} text)
string(REGEX REPLACE "\n\n.*" "\n" text "${text}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cub.txt "${text}")
install_licence(cub ${CMAKE_CURRENT_BINARY_DIR}/cub.txt)
