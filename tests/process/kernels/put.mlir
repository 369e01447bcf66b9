func.func @put(%x: !tile.tensor<?xf32>) {
  %first = tile.constant 0 : i64
  %value = tile.constant 7.0 : f32
  tile.store_scalar %x[%first], %value : !tile.tensor<?xf32>, f32
  return
}
