tilewright_layer(support
  SOURCES
    diagnostic.cpp environment.cpp error.cpp fiber.cpp files.cpp literal.cpp npy.cpp
    npy_header.cpp pages.cpp silences.cpp source_file.cpp thread_pool.cpp
  LINKS Boost::context Eigen3::Eigen Threads::Threads
  PUBLIC_HEADERS element_type.h error.h float8.h operand.h)
# What long work shows, and how it is stopped.
target_sources(tw_support PRIVATE interrupts.cpp leftovers.cpp progress.cpp)
