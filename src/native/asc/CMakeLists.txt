target_sources(tw_native PRIVATE
  call.cpp
  comparisons.cpp
  conversions.cpp
  copies.cpp
  cube.cpp
  elements.cpp
  elementwise.cpp
  functions.cpp
  implied_sync.cpp
  moves.cpp
  queues.cpp
  reductions.cpp
  rows.cpp
  stages.cpp
  sync.cpp
)
