module attributes {tile.version = 1 : i64} {
  func.func @buffered(%arg0: !tile.tensor<?xf32>, %arg1: !tile.tensor<?xf32>, %arg2: i64) {
    %0 = local.allocate %arg2 : !local.buffer<f32>
    %1 = local.allocate %arg2 : !local.buffer<f32>
    %c0 = tile.constant 0 : i64
    local.load %arg0[%c0], %0 count %arg2 : !tile.tensor<?xf32>, !local.buffer<f32>
    %c0_0 = tile.constant 0 : i64
    local.set_flag mte2 to v, %c0_0
    %c0_1 = tile.constant 0 : i64
    local.wait_flag mte2 to v, %c0_1
    local.map exp %0, %0 count %arg2 : !local.buffer<f32>, !local.buffer<f32>
    %2 = local.reduce add %0 work %1 count %arg2 : !local.buffer<f32> -> f32
    local.map div %0, %0, %2 count %arg2 : !local.buffer<f32>, !local.buffer<f32>, f32
    local.barrier all
    %c0_2 = tile.constant 0 : i64
    local.store %arg1[%c0_2], %0 count %arg2 : !tile.tensor<?xf32>, !local.buffer<f32>
    return
  }
}
