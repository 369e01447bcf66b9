tilewright_pytest(python.ops ${selection})
set_property(TEST python.ops APPEND PROPERTY ENVIRONMENT ${environment})
set_tests_properties(python.ops PROPERTIES LABELS long)
