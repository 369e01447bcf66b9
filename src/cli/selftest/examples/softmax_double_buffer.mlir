module attributes {tile.version = 1 : i64} {
  func.func @softmax_two_rows(%arg0: !tile.tensor<2x1024xf32, strides = [1024, 1]>, %arg1: !tile.tensor<2x1024xf32, strides = [1024, 1]>) {
    %c0 = tile.constant 0 : i64
    %c0_0 = tile.constant 0 : i64
    %cst = tile.constant 0xFF800000 : f32
    %0 = tile.load %arg0[%c0, %c0_0] pad %cst : !tile.tensor<2x1024xf32, strides = [1024, 1]> -> !tile<1x1024xf32>
    %c1 = tile.constant 1 : i64
    %c0_1 = tile.constant 0 : i64
    %cst_2 = tile.constant 0xFF800000 : f32
    %1 = tile.prefetch %arg0[%c1, %c0_1] pad %cst_2 : !tile.tensor<2x1024xf32, strides = [1024, 1]> -> !tile<1x1024xf32>
    %2 = tile.reduce max %0 axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %3 = tile.broadcast %2 : !tile<1x1xf32> -> !tile<1x1024xf32>
    %4 = tile.sub %0, %3 : !tile<1x1024xf32>
    %5 = tile.exp %4 : !tile<1x1024xf32>
    %6 = tile.reduce add %5 axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %7 = tile.broadcast %6 : !tile<1x1xf32> -> !tile<1x1024xf32>
    %8 = tile.div %5, %7 : !tile<1x1024xf32>
    %c0_3 = tile.constant 0 : i64
    %c0_4 = tile.constant 0 : i64
    tile.store %arg1[%c0_3, %c0_4], %8 : !tile.tensor<2x1024xf32, strides = [1024, 1]>, !tile<1x1024xf32>
    %9 = tile.reduce max %1 axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %10 = tile.broadcast %9 : !tile<1x1xf32> -> !tile<1x1024xf32>
    %11 = tile.sub %1, %10 : !tile<1x1024xf32>
    %12 = tile.exp %11 : !tile<1x1024xf32>
    %13 = tile.reduce add %12 axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %14 = tile.broadcast %13 : !tile<1x1xf32> -> !tile<1x1024xf32>
    %15 = tile.div %12, %14 : !tile<1x1024xf32>
    %c1_5 = tile.constant 1 : i64
    %c0_6 = tile.constant 0 : i64
    tile.store %arg1[%c1_5, %c0_6], %15 : !tile.tensor<2x1024xf32, strides = [1024, 1]>, !tile<1x1024xf32>
    return
  }
}
