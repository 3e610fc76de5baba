# What `cmake --install` copies. The command line has its own rules.
set(CMAKE_INSTALL_MESSAGE NEVER) # there are two thousand headers
set(private lib/gridlens)
set(manual share/doc/gridlens)

# The daemon looks for gridlens-compiler beside its own file, not beside a link to it.
install(TARGETS gridlensd DESTINATION ${private} COMPONENT server)
file(CREATE_LINK ../${private}/gridlensd ${CMAKE_CURRENT_BINARY_DIR}/gridlensd SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gridlensd DESTINATION bin COMPONENT server)
install(FILES ${PROJECT_BINARY_DIR}/gridlensd.1 DESTINATION share/man/man1 COMPONENT server)
install(PROGRAMS prepare-service.sh DESTINATION ${private} RENAME prepare-service COMPONENT server)
install(SCRIPT unit.cmake COMPONENT server)
include(toolkit.cmake)

# In the checkout's layout, so that the pages' links work.
foreach(page README.md CHANGELOG.md clients/README.md clients/cli/README.md clients/python/README.md
        clients/web/README.md)
    get_filename_component(folder ${manual}/${page} DIRECTORY)
    install(FILES ../${page} DESTINATION ${folder} COMPONENT manual)
endforeach()
install(DIRECTORY ../docs DESTINATION ${manual} COMPONENT manual)
install(DIRECTORY ../api DESTINATION ${manual} COMPONENT manual PATTERN *.sh
    PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
install(FILES gridlens-slurm.sh haproxy.cfg kubernetes.yaml DESTINATION ${manual}/deploy COMPONENT manual)
include(licences.cmake)

include(debian/package.cmake)
