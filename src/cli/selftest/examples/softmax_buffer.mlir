module attributes {tile.version = 1 : i64} {
  func.func @softmax(%arg0: !tile.tensor<?xf32>, %arg1: !tile.tensor<?xf32>, %arg2: !tile.tensor<?xi32>) {
    %c0 = tile.constant 0 : i64
    %c0_0 = tile.constant 0 : i32
    %0 = tile.load_scalar %arg2[%c0] pad %c0_0 : !tile.tensor<?xi32> -> i32
    %1 = tile.cast %0 : i32 -> i64
    %2 = local.allocate %1 : !local.buffer<f32>
    %3 = tile.cast %0 : i32 -> i64
    %4 = local.allocate %3 : !local.buffer<f32>
    %5 = tile.cast %0 : i32 -> i64
    %6 = local.allocate %5 : !local.buffer<f32>
    %7 = tile.cast %0 : i32 -> i64
    %8 = local.allocate %7 : !local.buffer<f32>
    %c0_1 = tile.constant 0 : i64
    %9 = tile.cast %0 : i32 -> i64
    local.load %arg0[%c0_1], %2 count %9 : !tile.tensor<?xf32>, !local.buffer<f32>
    local.barrier all
    %10 = tile.cast %0 : i32 -> i64
    %11 = local.reduce max %2 work %6 count %10 : !local.buffer<f32> -> f32
    %12 = tile.cast %0 : i32 -> i64
    local.map sub %8, %2, %11 count %12 : !local.buffer<f32>, !local.buffer<f32>, f32
    %13 = tile.cast %0 : i32 -> i64
    local.map exp %4, %8 count %13 : !local.buffer<f32>, !local.buffer<f32>
    %14 = tile.cast %0 : i32 -> i64
    %15 = local.reduce add %4 work %6 count %14 : !local.buffer<f32> -> f32
    %cst = tile.constant 1.000000e+00 : f32
    %16 = tile.div %cst, %15 : f32
    %17 = tile.cast %0 : i32 -> i64
    local.map mul %8, %4, %16 count %17 : !local.buffer<f32>, !local.buffer<f32>, f32
    local.barrier all
    %c0_2 = tile.constant 0 : i64
    %18 = tile.cast %0 : i32 -> i64
    local.store %arg1[%c0_2], %8 count %18 : !tile.tensor<?xf32>, !local.buffer<f32>
    return
  }
}
