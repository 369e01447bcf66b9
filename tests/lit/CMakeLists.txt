cmake_path(GET Python3_EXECUTABLE PARENT_PATH python_folder)
find_program(TILEWRIGHT_LIT lit HINTS ${python_folder} ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_path(TILEWRIGHT_FILECHECK_DIR FileCheck
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm NO_DEFAULT_PATH REQUIRED)

# Tests build a user's programs with GCC, unless the library needs clang's sanitizers or a C++
# library other than the system's.
find_program(TILEWRIGHT_GXX NAMES g++-12 g++)
if(TILEWRIGHT_SANITIZE)
  set(user_cxx "${CMAKE_CXX_COMPILER} -fuse-ld=lld -fsanitize=address,undefined")
elseif(TILEWRIGHT_GXX AND NOT DEFINED ENV{CONDA_PREFIX})
  set(user_cxx ${TILEWRIGHT_GXX})
else()
  set(user_cxx ${CMAKE_CXX_COMPILER})
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Each folder here is one CTest entry.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER folders INCLUDE REGEX "^[a-z][a-z0-9_-]*$")
foreach(folder IN LISTS folders)
  add_test(NAME lit.${folder}
    COMMAND ${TILEWRIGHT_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()
