# Names are the same in every build, and a sanitized one cannot be imported as it is.
if(NOT TILEWRIGHT_SANITIZE)
  tilewright_pytest(api)
  set_property(TEST api APPEND PROPERTY ENVIRONMENT TILEWRIGHT_TEST_CLANG=${CMAKE_CXX_COMPILER})
endif()
