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

# The daemon with faults that tests can cause. None of them is in gridlensd.
add_executable(gridlensd-faulty faults/illegal_address.cu faults/switches.c)
target_link_libraries(gridlensd-faulty PRIVATE gridlens_main)
foreach(symbol malloc calloc realloc backends_open backends_have_faulted supervisor_tell pipeline_spawn
        kernels_probe)
    target_link_options(gridlensd-faulty PRIVATE LINKER:--wrap=${symbol})
endforeach()
