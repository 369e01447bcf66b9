tilewright_layer(runtime MLIR
  SOURCES
    allocation.cpp
    arguments.cpp
    compiled_kernel.cpp
    device.cpp
    disk_cache.cpp
    kernel_file.cpp
    program.cpp
    queue.cpp
    stream.cpp
  USES ascend chip cpu
  PUBLIC_HEADERS buffer.h detail device.h kernel.h shape.h values.h)
