pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(gridlens_support STATIC support/compiling.c support/support.c)
target_include_directories(gridlens_support PUBLIC support)
target_link_libraries(gridlens_support PUBLIC gridlens_server PkgConfig::CMOCKA)

file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c property/test_*.c)
foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE gridlens_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(test_compiler_process PRIVATE PkgConfig::SECCOMP)
