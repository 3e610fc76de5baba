file(GLOB sources CONFIGURE_DEPENDS base/*.c json/*.c ptx/*.c ptx/translate/*.c engine/*.c engine/code/*.c http/*.c routes/*.c)
add_library(gridlens_server STATIC ${sources})
target_include_directories(gridlens_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gridlens_server PUBLIC gridlens_cuda PkgConfig::MICROHTTPD PkgConfig::JANSSON)
include(assets.cmake)

add_executable(gridlensd main.c options.c)
target_link_libraries(gridlensd PRIVATE gridlens_server)

add_subdirectory(compiler)
add_dependencies(gridlens_server gridlens-compiler)
