// RUN: tilewright-opt %s --tile-to-pto --split-input-file --verify-diagnostics

func.func @k(%t: !tile.tensor<?x?xui16>, %s: ui16, %i: i64) {
  %x = tile.splat %s : !tile<8x8xui16>
  // expected-error @+1 {{atomic max: Ascend910B1 has none for u16; use a float, or a signed integer of up to 32 bits}}
  tile.atomic max %t[%i, %i], %x : !tile.tensor<?x?xui16>, !tile<8x8xui16>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xi64>, %i: i64) {
  %x = tile.splat %i : !tile<8xi64>
  // expected-error @+1 {{atomic add: Ascend910B1 has none for i64}}
  tile.atomic add %t[%i], %x : !tile.tensor<?xi64>, !tile<8xi64>
  return
}
