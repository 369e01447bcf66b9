# Finds MLIR 22, and offers its static libraries, one precompiled header and TableGen.

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Distributions link MLIR's archives to the shared libLLVM. We link LLVM statically and hide it, so
# that the library can share a process with other copies of LLVM, such as PyTorch's and Numba's.
foreach(library IN LISTS MLIR_EXPORTED_TARGETS)
  if(TARGET ${library})
    get_target_property(links ${library} INTERFACE_LINK_LIBRARIES)
    if(links)
      list(REMOVE_ITEM links LLVM)
      set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${links}")
    endif()
  endif()
endforeach()

# Nothing that we link calls Z3, so do not ask for it.
get_target_property(links LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER links EXCLUDE REGEX "libz3")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${links}")

add_library(tw_mlir_headers INTERFACE)
target_include_directories(tw_mlir_headers SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
if(TILEWRIGHT_SANITIZE)
  # LLVM's allocators poison memory in their headers when those see ASan. The prebuilt archives do
  # not, and the mixture gives false reports.
  target_compile_options(tw_mlir_headers INTERFACE
    "SHELL:-include ${PROJECT_SOURCE_DIR}/cmake/llvm_without_asan.h")
endif()

add_library(tw_mlir_pch OBJECT ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
target_link_libraries(tw_mlir_pch PRIVATE tw_mlir_headers)
target_precompile_headers(tw_mlir_pch PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

# Gives a library MLIR's headers. Executables are compiled with other flags (-fPIE) and cannot
# share the precompiled header, so put their sources in an object library.
function(tilewright_use_mlir target)
  target_link_libraries(${target} PUBLIC tw_mlir_headers)
  target_precompile_headers(${target} REUSE_FROM tw_mlir_pch)
endfunction()

# tilewright_tablegen(<target> <file.td> <output> <generator flag>...)
#
# Generates "generated/<output>" for a target and its dependants.
function(tilewright_tablegen target input output)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/tablegen)
  set(path ${root}/generated/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/src
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${input}
    DEPFILE ${path}.d
    COMMENT "Generating ${output}")
  target_sources(${target} PRIVATE ${path})
  target_include_directories(${target} SYSTEM PUBLIC ${root})
endfunction()

# tilewright_dialect(<target> <dialect>): everything that ODS gives for <dialect>/ops.td.
function(tilewright_dialect target dialect)
  set(stems dialect enums attrs types ops)
  set(generators dialect enum attrdef typedef op)
  foreach(stem generator IN ZIP_LISTS stems generators)
    set(only --dialect=${dialect} --attrdefs-dialect=${dialect} --typedefs-dialect=${dialect})
    set(input ${dialect}/ops.td)
    if(stem STREQUAL enums AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${dialect}/enums.td)
      set(input ${dialect}/enums.td)
    endif()
    tilewright_tablegen(${target} ${input} ${dialect}/${stem}.h.inc
                        --gen-${generator}-decls ${only})
    tilewright_tablegen(${target} ${input} ${dialect}/${stem}.cpp.inc
                        --gen-${generator}-defs ${only})
  endforeach()
endfunction()
