tilewright_layer(runtime MLIR
  SOURCES
    allocation.cpp
    arguments.cpp
    compiled_kernel.cpp
    device.cpp
    finish.cpp
    kept_inputs.cpp
    kernel_file.cpp
    model_arguments.cpp
    model_launch.cpp
    npu_code.cpp
    npu_section.cpp
    npu_stream.cpp
    page.cpp
    program.cpp
    pto_file.cpp
    pto_output.cpp
    queue.cpp
    stream.cpp
    tuning/progress.cpp
    tuning/search.cpp
    tuning/stand_ins.cpp
    tuning/store.cpp
    view_copy.cpp
  USES ascend chip cpu interpreter npu report toolchain
  PUBLIC_HEADERS buffer.h detail device.h kernel.h shape.h values.h)
