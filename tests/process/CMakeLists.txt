tilewright_pytest(process)
set_property(TEST process APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
