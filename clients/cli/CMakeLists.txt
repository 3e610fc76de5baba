pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.85)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gridlens_cli ${sources})
set_target_properties(gridlens_cli PROPERTIES OUTPUT_NAME gridlens)
target_link_libraries(gridlens_cli PRIVATE PkgConfig::CURL PkgConfig::JANSSON ${CSV_LIBRARY} m)

# The man page and the completions come from the program's own tables.
set(share ${PROJECT_BINARY_DIR}/share)
foreach(pair man:man/man1/gridlens.1 bash:bash-completion/completions/gridlens zsh:zsh/site-functions/_gridlens
        fish:fish/vendor_completions.d/gridlens.fish)
    string(REPLACE ":" ";" pair ${pair})
    list(POP_FRONT pair kind file)
    get_filename_component(folder ${share}/${file} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(TARGET gridlens_cli POST_BUILD COMMAND gridlens_cli generate ${kind} > ${share}/${file})
endforeach()

install(TARGETS gridlens_cli COMPONENT cli)
install(DIRECTORY ${share} DESTINATION . COMPONENT cli)
