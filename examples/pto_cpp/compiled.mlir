// The same kernel in tile IR, which names no address or flag. The compiler writes those.
!vector = !tile.tensor<?xf32>
!piece = !tile<4096xf32>

module attributes {tile.version = 1} {
  func.func @compiled(%x: !vector, %y: !vector, %bias: f32, %scale: f32) {
    %lanes = tile.constant 4096 : i64
    %zero = tile.constant 0.0 : f32
    %block = tile.block_idx
    %blocks = tile.block_num
    %first = tile.mul %block, %lanes : i64
    %step = tile.mul %blocks, %lanes : i64
    %count = tile.dim %y axis 0 : !vector
    scf.for %i = %first to %count step %step : i64 {
      %in = tile.load %x[%i] pad %zero : !vector -> !piece
      %biases = tile.splat %bias : !piece
      %sum = tile.add %in, %biases : !piece
      %positive = tile.relu %sum : !piece
      %scales = tile.splat %scale : !piece
      %out = tile.mul %positive, %scales : !piece
      tile.store %y[%i], %out : !vector, !piece
    } {tile.buffers = 2}
    return
  }
}
