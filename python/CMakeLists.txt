# The Python package. build/python/tilewright is importable as it stands: links to the sources,
# beside the extension. In a wheel, its folder sdk is the prefix of a C++ installation.

if(Python3_EXECUTABLE AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 REQUIRED CONFIG)

set(package ${CMAKE_CURRENT_BINARY_DIR}/tilewright)
file(MAKE_DIRECTORY ${package})
file(GLOB staged ${package}/*)
foreach(path IN LISTS staged)
  if(IS_SYMLINK ${path})
    file(REMOVE ${path})
  endif()
endforeach()
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tilewright
  tilewright/[a-z]* tilewright/_[a-z]* tilewright/__*.py)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tilewright/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${package}/sdk)
foreach(folder ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${folder} ${package}/sdk/${name} SYMBOLIC)
endforeach()

nanobind_add_module(tilewright_python NB_SUPPRESS_WARNINGS NOMINSIZE
  native/arrays.cpp
  native/call.cpp
  native/errors.cpp
  native/module.cpp
  native/ops.cpp
  native/platform.cpp
  native/recording.cpp
  native/report.cpp)
target_link_libraries(tilewright_python PRIVATE tilewright)
# For its helpers that are all in a header. It must not link that layer's code a second time.
target_include_directories(tilewright_python PRIVATE ${PROJECT_BINARY_DIR}/layers/support)
target_compile_definitions(tilewright_python PRIVATE TILEWRIGHT_VERSION="${PROJECT_VERSION}")
set_target_properties(tilewright_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/sdk/lib)
install(TARGETS tilewright_python DESTINATION .. COMPONENT python EXCLUDE_FROM_ALL)

add_custom_target(tilewright_package DEPENDS tilewright_command tilewright_python)
