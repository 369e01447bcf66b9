module attributes {tile.version = 1 : i64} {
  func.func @vector_add(%arg0: !tile.tensor<?xf32>, %arg1: !tile.tensor<?xf32>, %arg2: !tile.tensor<?xf32>) {
    %0 = tile.block_idx
    %c128 = tile.constant 128 : i64
    %1 = tile.mul %0, %c128 : i64
    %2 = tile.dim %arg2 axis 0 : !tile.tensor<?xf32>
    %3 = tile.block_num
    %c128_0 = tile.constant 128 : i64
    %4 = tile.mul %3, %c128_0 : i64
    scf.for %arg3 = %1 to %2 step %4  : i64 {
      %cst = tile.constant 0.000000e+00 : f32
      %5 = tile.load %arg0[%arg3] pad %cst : !tile.tensor<?xf32> -> !tile<128xf32>
      %cst_1 = tile.constant 0.000000e+00 : f32
      %6 = tile.load %arg1[%arg3] pad %cst_1 : !tile.tensor<?xf32> -> !tile<128xf32>
      %7 = tile.add %5, %6 : !tile<128xf32>
      tile.store %arg2[%arg3], %7 : !tile.tensor<?xf32>, !tile<128xf32>
    } {tile.buffers = 2 : i64}
    return
  }
}
