module attributes {tile.version = 1 : i64} {
  func.func @double(%x: !tile.tensor<?xf32>, %out: !tile.tensor<?xf32>) {
    %first = tile.constant 0 : i64
    %step = tile.constant 1024 : i64
    %size = tile.dim %out axis 0 : !tile.tensor<?xf32>
    scf.for %at = %first to %size step %step : i64 {
      %pad = tile.constant 0.0 : f32
      %tile = tile.load %x[%at] pad %pad : !tile.tensor<?xf32> -> !tile<1024xf32> loc("double.py":2:5)
      %sum = tile.add %tile, %tile : !tile<1024xf32> loc("double.py":3:5)
      tile.store %out[%at], %sum : !tile.tensor<?xf32>, !tile<1024xf32> loc("double.py":4:5)
    } {tile.buffers = 2 : i64} loc("double.py":1:1)
    return
  }
}
