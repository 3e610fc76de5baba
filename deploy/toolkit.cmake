# Installs what gridlens-compiler needs of the CUDA Toolkit beside it. The toolkit itself may be in a checkout that
# is then deleted, or in a home folder that the service cannot see.

# Under the names that they are loaded by, and not stripped: NVIDIA's licence allows no change to them.
set_target_properties(gridlens-compiler PROPERTIES INSTALL_RPATH $ORIGIN/cuda/lib)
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
