target_sources(tw_model PRIVATE
  causes.cpp
  event_log.cpp
  journal.cpp
  marks.cpp
  profiler.cpp
  recorder.cpp
  sources.cpp
  statements.cpp
  stays.cpp)
