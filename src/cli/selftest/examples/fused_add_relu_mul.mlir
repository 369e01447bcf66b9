module attributes {tile.version = 1 : i64} {
  func.func @fused(%arg0: !tile.tensor<?xf32>, %arg1: !tile.tensor<?xf32>, %arg2: f32, %arg3: f32) {
    %0 = tile.block_idx
    %c2048 = tile.constant 2048 : i64
    %1 = tile.mul %0, %c2048 : i64
    %2 = tile.dim %arg1 axis 0 : !tile.tensor<?xf32>
    %3 = tile.block_num
    %c2048_0 = tile.constant 2048 : i64
    %4 = tile.mul %3, %c2048_0 : i64
    scf.for %arg4 = %1 to %2 step %4  : i64 {
      %cst = tile.constant 0.000000e+00 : f32
      %5 = tile.load %arg0[%arg4] pad %cst : !tile.tensor<?xf32> -> !tile<2048xf32>
      %6 = tile.splat %arg2 : !tile<2048xf32>
      %7 = tile.add %5, %6 : !tile<2048xf32>
      %8 = tile.relu %7 : !tile<2048xf32>
      %9 = tile.splat %arg3 : !tile<2048xf32>
      %10 = tile.mul %8, %9 : !tile<2048xf32>
      tile.store %arg1[%arg4], %10 : !tile.tensor<?xf32>, !tile<2048xf32>
    } {tile.buffers = 2 : i64}
    return
  }
}
