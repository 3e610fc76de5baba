find_package(simdjson REQUIRED)
find_package(dragonbox REQUIRED)

add_executable(bench_client client.c)
target_link_libraries(bench_client PRIVATE gridlens_server)

add_executable(bench_wire wire.c peer.c)
target_link_libraries(bench_wire PRIVATE PkgConfig::MICROHTTPD)

add_executable(bench_simdjson peer_simdjson.cpp peer_kernel.cu peer.c)
target_link_libraries(bench_simdjson PRIVATE
    PkgConfig::MICROHTTPD simdjson::simdjson dragonbox::dragonbox_to_chars CUDA::cudart_static)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(bench_simdjson PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-march=haswell>)
endif()

add_executable(bench_kernel kernel_bandwidth.cu)
target_link_libraries(bench_kernel PRIVATE gridlens_cuda)
