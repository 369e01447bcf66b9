tilewright_layer(support
  SOURCES
    diagnostic.cpp environment.cpp error.cpp fiber.cpp files.cpp interrupts.cpp leftovers.cpp
    literal.cpp loader_lock.cpp npy.cpp npy_header.cpp pages.cpp progress.cpp silences.cpp
    source_file.cpp thread_pool.cpp
  LINKS Boost::context Eigen3::Eigen Iconv::Iconv Threads::Threads
  PUBLIC_HEADERS element_type.h error.h float8.h operand.h)
