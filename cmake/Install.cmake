# `cmake --install`: the command, the library and the headers. The prefix can be moved as a whole.

set_target_properties(tilewright_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS tilewright_command DESTINATION bin)
install(TARGETS tilewright DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
