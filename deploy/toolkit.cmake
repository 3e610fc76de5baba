# Installs gridlens-compiler, and beside it what it needs of the CUDA Toolkit. The toolkit itself may be in a checkout
# that is then deleted, or in a home folder that the service cannot see.

# A program of its own. CMake ends the RPATH of one that it edits on installing with an empty entry, so the build's copy
# would load libraries from whatever folder it is started in.
add_executable(installed-compiler)
target_link_libraries(installed-compiler PRIVATE gridlens_compiler)
set_target_properties(installed-compiler PROPERTIES OUTPUT_NAME gridlens-compiler
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH $ORIGIN/cuda/lib BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS installed-compiler DESTINATION ${private} COMPONENT server)

# Under the names that they are loaded by, and not stripped: NVIDIA's licence allows no change to them.
file(REAL_PATH ${CUDA_nvrtc_LIBRARY} nvrtc)
cmake_path(GET nvrtc PARENT_PATH libraries)
file(GLOB builtins RELATIVE ${libraries} ${libraries}/libnvrtc-builtins.so.*)
list(FILTER builtins INCLUDE REGEX "\\.so\\.[0-9]+\\.[0-9]+$")
foreach(name libnvrtc.so.${CUDAToolkit_VERSION_MAJOR} ${builtins})
    file(REAL_PATH ${libraries}/${name} library)
    install(FILES ${library} DESTINATION ${private}/cuda/lib RENAME ${name} COMPONENT server)
endforeach()

# What device code can include. The same folders often hold cuDNN, NCCL and other libraries for the host.
set(device_headers cccl cub cuda nv thrust crt cooperative_groups* cuda_* cuComplex.h cuda.h cudart_platform.h curand* mma.h
    builtin_types.h channel_descriptor.h common_functions.h device_* driver_* host_* library_types.h math_* nvfunctional
    sm_* surface_* texture_* vector_*)
if(GRIDLENS_INSTALL_HEADERS)
    list(GET CUDAToolkit_INCLUDE_DIRS 0 folder) # any other is its cccl/
    list(TRANSFORM device_headers PREPEND ${folder}/)
    file(GLOB found ${device_headers})
    foreach(path ${found})
        cmake_path(GET path FILENAME name)
        file(REAL_PATH ${path} path)
        if(IS_DIRECTORY ${path})
            install(DIRECTORY ${path}/ DESTINATION ${private}/${installed_headers}/${name} COMPONENT server)
        else()
            install(FILES ${path} DESTINATION ${private}/${installed_headers} RENAME ${name} COMPONENT server)
        endif()
    endforeach()
endif()
