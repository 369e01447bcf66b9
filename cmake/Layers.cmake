# tilewright_layer(<name> SOURCES ... [USES <layer>...] [LINKS <target>...]
#                  [PUBLIC_HEADERS <path under include/tilewright>...] [MLIR])
#
# Builds src/<name> as the static library tw_<name>. Its headers are included as "<name>/file.h",
# through a folder that only its dependants have on their include path. An include against the
# layer order therefore fails to compile. MLIR gives the layer MLIR's headers, precompiled.
function(tilewright_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MLIR" "" "SOURCES;USES;LINKS;PUBLIC_HEADERS")
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view}/tilewright)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  foreach(header IN LISTS arg_PUBLIC_HEADERS)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/tilewright/${header}
         ${view}/tilewright/${header} SYMBOLIC)
  endforeach()

  list(TRANSFORM arg_USES PREPEND tw_)
  add_library(tw_${name} STATIC ${arg_SOURCES})
  target_include_directories(tw_${name} PUBLIC ${view})
  target_link_libraries(tw_${name} PUBLIC ${arg_USES} ${arg_LINKS})
  if(arg_MLIR)
    tilewright_use_mlir(tw_${name})
  endif()
endfunction()
