if(NOT TILEWRIGHT_SANITIZE)
  tilewright_pytest(package)
  set_tests_properties(package PROPERTIES LABELS long RUN_SERIAL ON TIMEOUT 7200)
endif()
