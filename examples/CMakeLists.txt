# The examples use nothing but the public headers and the library.
set(tilewright_examples fused_add_relu_mul hello matmul softmax_double_buffer softmax_tile vector_add)

add_library(example_support STATIC example.cpp)
target_link_libraries(example_support PUBLIC Tilewright::tilewright PRIVATE CLI11::CLI11)

foreach(name IN LISTS tilewright_examples)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE example_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  if(TILEWRIGHT_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND ${name} --device cpu)
    foreach(soc Ascend910B1 Ascend950PR_9599)
      add_test(NAME example.${name}.${soc} COMMAND ${name} --device model --soc ${soc})
      set_tests_properties(example.${name}.${soc} PROPERTIES
        PASS_REGULAR_EXPRESSION "an estimated [0-9]+ cycles on ${soc}\n.*PASS\n$")
    endforeach()
    set_tests_properties(example.${name} PROPERTIES
      ENVIRONMENT TILEWRIGHT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  endif()
endforeach()

# Its longest row fits only the 310P, so tests/lit/local runs it on the other chips.
add_executable(softmax_buffer softmax_buffer.cpp)
target_link_libraries(softmax_buffer PRIVATE example_support)
set_target_properties(softmax_buffer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_compile_definitions(softmax_buffer PRIVATE
  ASCEND_C_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/softmax_buffer.asc")

add_custom_target(tilewright_demo DEPENDS tilewright_command softmax_buffer ${tilewright_examples})
