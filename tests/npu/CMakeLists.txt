# The stand-in for CANN's ACL library, under each of its names. The older lacks the newer calls.
foreach(name acl_rt ascendcl)
  add_library(stand_in_${name} SHARED stand_in_acl.cpp)
  set_target_properties(stand_in_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(stand_in_${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include/compat)
  target_compile_definitions(stand_in_${name} PRIVATE MODEL_ACL="$<TARGET_FILE:tilewright_acl>")
  add_dependencies(stand_in_${name} tilewright_acl)
endforeach()
target_compile_definitions(stand_in_ascendcl PRIVATE OLD_RELEASE)

# test_classes.py runs it, with the stand-ins in place.
find_package(GTest REQUIRED)
add_executable(npu_classes_test classes_test.cpp)
set_target_properties(npu_classes_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(npu_classes_test PRIVATE -O0)
target_link_libraries(npu_classes_test PRIVATE tilewright stand_in_acl_rt GTest::gmock GTest::gtest_main)

# Python is not built with the sanitizers.
if(TILEWRIGHT_SANITIZE)
  set(selection --ignore-glob=test_python*.py)
endif()
tilewright_pytest(npu ${selection})
set_property(TEST npu APPEND PROPERTY ENVIRONMENT
  PYTHONPATH=${PROJECT_BINARY_DIR}/python TILEWRIGHT_TEST_CLANG=${CMAKE_CXX_COMPILER}
  TILEWRIGHT_TEST_SANITIZED=$<BOOL:${TILEWRIGHT_SANITIZE}>)
set_tests_properties(npu PROPERTIES LABELS long)
