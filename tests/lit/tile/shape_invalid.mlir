// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

func.func @k() {
  // expected-error @+1 {{iota: expected integers, got 8xf32}}
  tile.iota axis 0 : !tile<8xf32>
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{iota: expected an axis from 0 to 0 for 8xi32, got 1}}
  tile.iota axis 1 : !tile<8xi32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{broadcast: cannot stretch 4x8xf32 to 8x8; only extents of 1 can grow}}
  tile.broadcast %x : !tile<4x8xf32> -> !tile<8x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{broadcast: cannot stretch 4x8xf32 to 4x8x2}}
  tile.broadcast %x : !tile<4x8xf32> -> !tile<4x8x2xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{broadcast: expected the result to be 4x8xf32, got 4x8xf16}}
  tile.broadcast %x : !tile<4x8xf32> -> !tile<4x8xf16>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{reshape: expected a shape of 32 elements to match 4x8xf32, got 5x6}}
  tile.reshape %x : !tile<4x8xf32> -> !tile<5x6xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{reshape: expected the result to be 32xf32, got 32xi32}}
  tile.reshape %x : !tile<4x8xf32> -> !tile<32xi32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{transpose: expected each axis of 4x8xf32 once, got [0, 0]}}
  tile.transpose %x [0, 0] : !tile<4x8xf32> -> !tile<8x4xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{transpose: expected each axis of 4x8xf32 once, got [0]}}
  tile.transpose %x [0] : !tile<4x8xf32> -> !tile<8x4xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{transpose: expected each axis of 4x8xf32 once, got [-1, 0]}}
  tile.transpose %x [-1, 0] : !tile<4x8xf32> -> !tile<8x4xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{transpose: expected each axis of 4x8xf32 once, got [1, 2]}}
  tile.transpose %x [1, 2] : !tile<4x8xf32> -> !tile<8x4xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{transpose: expected the result to be 8x4xf32, got 4x8xf32}}
  tile.transpose %x [1, 0] : !tile<4x8xf32> -> !tile<4x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %i: i64) {
  // expected-error @+1 {{slice: expected an offset and an extent for each axis of 4x8xf32, got 1 offset and 2 extents}}
  tile.slice %x[%i] : !tile<4x8xf32> -> !tile<2x2xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %i: i64) {
  // expected-error @+1 {{slice: 5 lanes from 0 on axis 0 would not lie inside 4x8xf32}}
  tile.slice %x[%i, %i] : !tile<4x8xf32> -> !tile<5x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %i: i64) {
  %c7 = tile.constant 7 : i64
  // expected-error @+1 {{slice: 2 lanes from 7 on axis 1 would not lie inside 4x8xf32}}
  tile.slice %x[%i, %c7] : !tile<4x8xf32> -> !tile<2x2xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  %i = tile.constant -1 : i64
  // expected-error @+1 {{slice: 1 lane from -1 on axis 0 would not lie inside 4x8xf32}}
  tile.slice %x[%i, %i] : !tile<4x8xf32> -> !tile<1x1xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %i: i64) {
  // expected-error @+1 {{slice: expected the result to be 2x2xf32, got 2x2xf16}}
  tile.slice %x[%i, %i] : !tile<4x8xf32> -> !tile<2x2xf16>
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{concat: expected at least one tile}}
  "tile.concat"() <{axis = 0}> : () -> !tile<8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %y: !tile<4x8xf32>) {
  // expected-error @+1 {{concat: expected an axis from 0 to 1 for 4x8xf32, got 2}}
  tile.concat %x, %y axis 2 : !tile<4x8xf32>, !tile<4x8xf32> -> !tile<8x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %y: !tile<4x4xf32>) {
  // expected-error @+1 {{concat: expected tiles that differ only along axis 0, got 4x8xf32 and 4x4xf32}}
  tile.concat %x, %y axis 0 : !tile<4x8xf32>, !tile<4x4xf32> -> !tile<8x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %y: !tile<4xf32>) {
  // expected-error @+1 {{concat: expected tiles that differ only along axis 1, got 4x8xf32 and 4xf32}}
  tile.concat %x, %y axis 1 : !tile<4x8xf32>, !tile<4xf32> -> !tile<4x9xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %y: !tile<4x8xf16>) {
  // expected-error @+1 {{concat: expected tiles that differ only along axis 0, got 4x8xf32 and 4x8xf16}}
  tile.concat %x, %y axis 0 : !tile<4x8xf32>, !tile<4x8xf16> -> !tile<8x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %y: !tile<4x8xf32>) {
  // expected-error @+1 {{concat: expected the result to be 8x8xf32, got 4x16xf32}}
  tile.concat %x, %y axis 0 : !tile<4x8xf32>, !tile<4x8xf32> -> !tile<4x16xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{item: expected a tile of one element, got 4x8xf32; slice or reduce it first}}
  tile.item %x : !tile<4x8xf32>
  return
}

// -----

func.func @k(%s: f32) {
  %x = tile.splat %s : !tile<8xf32>
  // expected-error @+1 {{take: expected a tile of rank 1 and i32 indices, got 8xf32 and 8xf32}}
  tile.take %x[%x] : !tile<8xf32>, !tile<8xf32> -> !tile<8xf32>
  return
}
