# Builds the spec, the explorer and the system's CodeMirror into the daemon, as the table of routes/assets.h.
find_path(CODEMIRROR_DIR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED
    DOC "CodeMirror 5, as Debian's libjs-codemirror or npm's codemirror@5 has it")

set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.json "application/json")
set(type.svg "image/svg+xml")

macro(embed path file)
    get_filename_component(extension ${file} LAST_EXT)
    string(MAKE_C_IDENTIFIER "asset${path}" symbol)
    string(APPEND asset_texts "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${file}\\\"\\n.byte 0\\n.popsection\");\n"
        "extern const char ${symbol}[];\n")
    string(APPEND asset_rows "    {\"${path}\", \"${type${extension}}\", ${symbol}},\n")
    list(APPEND asset_files ${file})
endmacro()

set(web ${PROJECT_SOURCE_DIR}/clients/web/src)
embed(/openapi.json ${PROJECT_SOURCE_DIR}/api/openapi.json)
embed(/ ${web}/index.html)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*.js ${web}/*.css ${web}/*.svg)
foreach(name ${names})
    embed(/assets/${name} ${web}/${name})
endforeach()
foreach(name lib/codemirror.js lib/codemirror.css mode/clike/clike.js)
    embed(/assets/codemirror/${name} ${CODEMIRROR_DIR}/${name})
endforeach()

set(table ${CMAKE_CURRENT_BINARY_DIR}/asset_table.c)
file(CONFIGURE OUTPUT ${table} @ONLY CONTENT
    "#include \"routes/assets.h\"\n@asset_texts@const asset all_assets[] = {\n@asset_rows@    {0}};\n")
set_source_files_properties(${table} PROPERTIES OBJECT_DEPENDS "${asset_files}")
target_sources(gridlens_server PRIVATE ${table})
