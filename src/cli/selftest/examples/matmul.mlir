module attributes {tile.version = 1 : i64} {
  func.func @linear_relu(%arg0: !tile.tensor<?x?xf16>, %arg1: !tile.tensor<?x?xf16>, %arg2: !tile.tensor<?xf32>, %arg3: !tile.tensor<?x?xf32>) {
    %0 = tile.dim %arg3 axis 1 : !tile.tensor<?x?xf32>
    %c256 = tile.constant 256 : i64
    %1 = tile.rem %0, %c256 : i64
    %c0 = tile.constant 0 : i64
    %2 = tile.cmp lt %1, %c0 : i64
    %c0_0 = tile.constant 0 : i64
    %3 = tile.cmp lt %c256, %c0_0 : i64
    %4 = tile.cmp ne %2, %3 : i1
    %c0_1 = tile.constant 0 : i64
    %5 = tile.cmp ne %1, %c0_1 : i64
    %6 = tile.not %4 : i1
    %7 = tile.and %5, %6 : i1
    %8 = tile.div %0, %c256 : i64
    %c1 = tile.constant 1 : i64
    %9 = tile.add %8, %c1 : i64
    %10 = tile.select %7, %9, %8 : i64
    %11 = tile.dim %arg3 axis 0 : !tile.tensor<?x?xf32>
    %c128 = tile.constant 128 : i64
    %12 = tile.rem %11, %c128 : i64
    %c0_2 = tile.constant 0 : i64
    %13 = tile.cmp lt %12, %c0_2 : i64
    %c0_3 = tile.constant 0 : i64
    %14 = tile.cmp lt %c128, %c0_3 : i64
    %15 = tile.cmp ne %13, %14 : i1
    %c0_4 = tile.constant 0 : i64
    %16 = tile.cmp ne %12, %c0_4 : i64
    %17 = tile.not %15 : i1
    %18 = tile.and %16, %17 : i1
    %19 = tile.div %11, %c128 : i64
    %c1_5 = tile.constant 1 : i64
    %20 = tile.add %19, %c1_5 : i64
    %21 = tile.select %18, %20, %19 : i64
    %22 = tile.mul %21, %10 : i64
    %23 = tile.block_idx
    %24 = tile.block_num
    scf.for %arg4 = %23 to %22 step %24  : i64 {
      %25 = tile.div %arg4, %10 : i64
      %c128_6 = tile.constant 128 : i64
      %26 = tile.mul %25, %c128_6 : i64
      %27 = tile.rem %arg4, %10 : i64
      %c256_7 = tile.constant 256 : i64
      %28 = tile.mul %27, %c256_7 : i64
      %29 = tile.dim %arg0 axis 1 : !tile.tensor<?x?xf16>
      %cst = tile.constant 0.000000e+00 : f32
      %30 = tile.splat %cst : !tile<128x256xf32>
      %c0_8 = tile.constant 0 : i64
      %c256_9 = tile.constant 256 : i64
      %31 = scf.for %arg5 = %c0_8 to %29 step %c256_9 iter_args(%arg6 = %30) -> (!tile<128x256xf32>)  : i64 {
        %cst_11 = tile.constant 0.000000e+00 : f16
        %37 = tile.load %arg0[%26, %arg5] pad %cst_11 : !tile.tensor<?x?xf16> -> !tile<128x256xf16>
        %cst_12 = tile.constant 0.000000e+00 : f16
        %38 = tile.load %arg1[%arg5, %28] pad %cst_12 : !tile.tensor<?x?xf16> -> !tile<256x256xf16>
        %39 = tile.matmul %37, %38, %arg6 : !tile<128x256xf16>, !tile<256x256xf16> -> !tile<128x256xf32>
        scf.yield %39 : !tile<128x256xf32>
      } {tile.buffers = 2 : i64}
      %cst_10 = tile.constant 0.000000e+00 : f32
      %32 = tile.load %arg2[%28] pad %cst_10 : !tile.tensor<?xf32> -> !tile<256xf32>
      %33 = tile.reshape %32 : !tile<256xf32> -> !tile<1x256xf32>
      %34 = tile.broadcast %33 : !tile<1x256xf32> -> !tile<128x256xf32>
      %35 = tile.add %31, %34 : !tile<128x256xf32>
      %36 = tile.relu %35 : !tile<128x256xf32>
      tile.store %arg3[%26, %28], %36 : !tile.tensor<?x?xf32>, !tile<128x256xf32>
    }
    return
  }
}
