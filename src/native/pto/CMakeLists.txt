target_sources(tw_native PRIVATE
  auto_storage.cpp
  auto_sync.cpp
  images.cpp
  instructions.cpp
  intrinsics.cpp
  operands.cpp
  queues.cpp
)
