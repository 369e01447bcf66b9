module attributes {tile.version = 1 : i64} {
  func.func @product(%arg0: !tile.tensor<?x?xf16>, %arg1: !tile.tensor<?x?xf16>, %arg2: !tile.tensor<?x?xf32>) {
    %0 = tile.block_idx
    %c16 = tile.constant 16 : i64
    %1 = tile.mul %0, %c16 : i64
    %c0 = tile.constant 0 : i64
    %cst = tile.constant 0.000000e+00 : f16
    %2 = tile.load %arg0[%1, %c0] pad %cst : !tile.tensor<?x?xf16> -> !tile<16x32xf16>
    %c0_0 = tile.constant 0 : i64
    %c0_1 = tile.constant 0 : i64
    %cst_2 = tile.constant 0.000000e+00 : f16
    %3 = tile.load %arg1[%c0_0, %c0_1] pad %cst_2 : !tile.tensor<?x?xf16> -> !tile<32x16xf16>
    %cst_3 = tile.constant 0.000000e+00 : f32
    %4 = tile.splat %cst_3 : !tile<16x16xf32>
    %5 = tile.matmul %2, %3, %4 : !tile<16x32xf16>, !tile<32x16xf16> -> !tile<16x16xf32>
    %6 = tile.block_idx
    %c16_4 = tile.constant 16 : i64
    %7 = tile.mul %6, %c16_4 : i64
    %8 = tile.exp %5 : !tile<16x16xf32>
    %c0_5 = tile.constant 0 : i64
    tile.store %arg2[%7, %c0_5], %8 : !tile.tensor<?x?xf32>, !tile<16x16xf32>
    return
  }
}
