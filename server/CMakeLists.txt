file(GLOB sources CONFIGURE_DEPENDS base/*.c json/*.c ptx/*.c ptx/source/*.c ptx/translate/*.c engine/*.c engine/code/*.c http/*.c routes/*.c)
add_library(gridlens_server STATIC ${sources})
target_include_directories(gridlens_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gridlens_server PUBLIC gridlens_cuda PkgConfig::MICROHTTPD PkgConfig::GNUTLS PkgConfig::JANSSON)
include(assets.cmake)

add_library(gridlens_main OBJECT flag.c help.c keeper.c main.c options.c serve.c supervisor.c)
target_link_libraries(gridlens_main PUBLIC gridlens_server)

add_executable(gridlensd)
target_link_libraries(gridlensd PRIVATE gridlens_main)
add_custom_command(TARGET gridlensd POST_BUILD COMMAND gridlensd --man > ${PROJECT_BINARY_DIR}/gridlensd.1)

add_subdirectory(compiler)
add_dependencies(gridlens_server gridlens-compiler)
