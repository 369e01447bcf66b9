# Part of the library, but it sees only what a user's program does, and the helpers for messages.
tilewright_layer(ops
  SOURCES activation.cpp array.cpp attention.cpp call.cpp elementwise.cpp lines.cpp matmul.cpp
    movement.cpp normalize.cpp reduce.cpp tiling.cpp top_k.cpp
  USES support)
target_include_directories(tw_ops BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_sources(tilewright PRIVATE $<TARGET_OBJECTS:tw_ops>)
