module attributes {tile.version = 1 : i64} {
  func.func @rows(%arg0: !tile.tensor<?x?xf32>, %arg1: !tile.tensor<?x?xf32>) {
    %0 = tile.block_idx
    %1 = tile.dim %arg0 axis 0 : !tile.tensor<?x?xf32>
    %2 = tile.block_num
    scf.for %arg2 = %0 to %1 step %2  : i64 {
      %c0 = tile.constant 0 : i64
      %cst = tile.constant 0xFF800000 : f32
      %3 = tile.load %arg0[%arg2, %c0] pad %cst : !tile.tensor<?x?xf32> -> !tile<1x64xf32>
      %4 = tile.reduce max %3 axis 1 : !tile<1x64xf32> -> !tile<1x1xf32>
      %5 = tile.broadcast %4 : !tile<1x1xf32> -> !tile<1x64xf32>
      %6 = tile.sub %3, %5 : !tile<1x64xf32>
      %7 = tile.exp %6 : !tile<1x64xf32>
      %8 = tile.reduce add %7 axis 1 : !tile<1x64xf32> -> !tile<1x1xf32>
      %9 = tile.broadcast %8 : !tile<1x1xf32> -> !tile<1x64xf32>
      %10 = tile.div %7, %9 : !tile<1x64xf32>
      %c0_0 = tile.constant 0 : i64
      tile.store %arg1[%arg2, %c0_0], %10 : !tile.tensor<?x?xf32>, !tile<1x64xf32>
    } {tile.buffers = 2 : i64}
    return
  }
}
