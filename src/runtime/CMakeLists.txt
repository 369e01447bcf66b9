tilewright_layer(runtime MLIR
  SOURCES
    allocation.cpp
    arguments.cpp
    compiled_kernel.cpp
    device.cpp
    finish.cpp
    kernel_file.cpp
    model_arguments.cpp
    model_launch.cpp
    program.cpp
    pto_file.cpp
    pto_output.cpp
    queue.cpp
    stream.cpp
    tuning/progress.cpp
    tuning/search.cpp
    tuning/stand_ins.cpp
    tuning/store.cpp
  USES ascend chip cpu interpreter report toolchain
  PUBLIC_HEADERS buffer.h detail device.h kernel.h shape.h values.h)
