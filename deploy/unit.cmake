# Installs the systemd unit with the daemon's path in it. It runs at install time, when the prefix is known.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
cmake_path(APPEND prefix bin OUTPUT_VARIABLE programs)
string(REPLACE % %% programs "${programs}")
file(READ ${CMAKE_CURRENT_LIST_DIR}/gridlens.service text)
string(REPLACE /usr/local/bin "${programs}" text "${text}")

cmake_path(APPEND prefix lib/systemd/system OUTPUT_VARIABLE folder)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/gridlens.service DESTINATION "${folder}" MESSAGE_NEVER)
file(WRITE "$ENV{DESTDIR}${folder}/gridlens.service" "${text}")
