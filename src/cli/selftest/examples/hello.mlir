module attributes {tile.version = 1 : i64} {
  func.func @report_in(%arg0: !tile.tensor<?xf32>) {
    %0 = tile.block_idx
    %1 = tile.block_idx
    %2 = tile.cast %1 : i64 -> f32
    %cst = tile.constant 5.000000e-01 : f32
    %3 = tile.add %2, %cst : f32
    tile.store_scalar %arg0[%0], %3 : !tile.tensor<?xf32>, f32
    return
  }
}
