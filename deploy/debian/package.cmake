# The .deb, which holds all that `cmake --install` copies.
set(CPACK_PACKAGE_CONTACT "gridlens authors <authors@gridlens.invalid>" CACHE STRING "The .deb's Maintainer field")
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server that maps, checks and explains CUDA launches")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"An HTTP daemon that shows which thread gets which element, checks a kernel's
indexing, counts its memory traffic and computes the norms of vectors. It uses
a GPU where there is one, and needs no CUDA Toolkit.

The package has the daemon with its web explorer, the command line and a
systemd unit.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION non-free/devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(script postinst prerm postrm)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/${script})
endforeach()
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
# So that the unit is written with the final prefix, and not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
include(CPack)
