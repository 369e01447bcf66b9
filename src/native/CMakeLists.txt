tilewright_layer(native
  SOURCES adapter.cpp builtins.cpp call_text.cpp crashes.cpp destination_names.cpp hooks.cpp
    launch.cpp sites.cpp
  USES model)
target_include_directories(tw_native PUBLIC ${PROJECT_SOURCE_DIR}/include/compat)
add_subdirectory(asc)
add_subdirectory(pto)
