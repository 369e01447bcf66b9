# Python is not built with the sanitizers.
if(TILEWRIGHT_SANITIZE)
  set(selection --ignore=test_tuning.py)
endif()
tilewright_pytest(formats ${selection})
