set(powers ${CMAKE_CURRENT_BINARY_DIR}/powers.inc)
add_custom_command(
    OUTPUT ${powers}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/core/generate_powers.py ${powers}
    DEPENDS core/generate_powers.py)

add_library(gridlens_cuda STATIC ${powers} pool/pool.c
    kernels/compare.cu kernels/gather.cu kernels/norm.cu kernels/probe.cu kernels/read.cu kernels/write.cu)
target_include_directories(gridlens_cuda PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gridlens_cuda PUBLIC CUDA::cudart_static Threads::Threads m)
