// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

func.func @k(%m: !tile<4x8xi1>) {
  // expected-error @+1 {{add: expected integers or floats, got 4x8xmask; cast it first}}
  tile.add %m, %m : !tile<4x8xi1>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{rem: expected integers, got f32; cast it first}}
  tile.rem %x, %x : f32
  return
}

// -----

func.func @k(%x: ui8) {
  // expected-error @+1 {{exp: expected floats, got u8; cast it first}}
  tile.exp %x : ui8
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{not: expected integers or masks, got 4x8xf32; cast it first}}
  tile.not %x : !tile<4x8xf32>
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{constant: expected a number, got "one"}}
  tile.constant "one" : f32
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{cast: rounding to odd needs a float result, got i32}}
  tile.cast %x odd : f32 -> i32
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{cast: expected the result to be 4x8xf16, got 32xf16}}
  tile.cast %x : !tile<4x8xf32> -> !tile<32xf16>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{cast: expected the result to be f16, got 1xf16}}
  tile.cast %x : f32 -> !tile<1xf16>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{bitcast: expected two number types of one width, got f32 and i16}}
  tile.bitcast %x : f32 -> i16
  return
}

// -----

func.func @k(%x: i8) {
  // expected-error @+1 {{bitcast: expected two number types of one width, got i8 and mask}}
  tile.bitcast %x : i8 -> i1
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{bitcast: expected the result to be 4x8xi32, got i32}}
  tile.bitcast %x : !tile<4x8xf32> -> i32
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{reduce: expected an axis from 0 to 1 for 4x8xf32, got 2}}
  tile.reduce add %x axis 2 : !tile<4x8xf32> -> !tile<4x1xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{reduce: expected the result to be 4x1xf32, got 4xf32}}
  tile.reduce max %x axis 1 : !tile<4x8xf32> -> !tile<4xf32>
  return
}

// -----

func.func @k(%m: !tile<4x8xi1>) {
  // expected-error @+1 {{reduce: expected integers or floats}}
  tile.reduce add %m axis 1 : !tile<4x8xi1> -> !tile<4x1xi1>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{arg_reduce: expected max or min, got add}}
  tile.arg_reduce add %x axis 1 : !tile<4x8xf32> -> !tile<4x1xi32>
  return
}

// -----

func.func @k(%m: !tile<4x8xi1>) {
  // expected-error @+1 {{arg_reduce: expected integers or floats}}
  tile.arg_reduce max %m axis 1 : !tile<4x8xi1> -> !tile<4x1xi32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{arg_reduce: expected the result to be 4x1xi32, got 4x1xi64}}
  tile.arg_reduce min %x axis 1 : !tile<4x8xf32> -> !tile<4x1xi64>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{sort: expected an axis from 0 to 1 for 4x8xf32, got -1}}
  tile.sort %x axis -1 : !tile<4x8xf32>
  return
}

// -----

func.func @k(%m: !tile<4x8xi1>) {
  // expected-error @+1 {{sort: expected integers or floats}}
  tile.sort %m axis 0 : !tile<4x8xi1>
  return
}

// -----

func.func @k(%a: !tile<4xf32>, %b: !tile<4x4xf32>, %c: !tile<4x4xf32>) {
  // expected-error @+1 {{matmul: expected two tiles of rank 2, got 4xf32 and 4x4xf32; reshape them first}}
  tile.matmul %a, %b, %c : !tile<4xf32>, !tile<4x4xf32> -> !tile<4x4xf32>
  return
}

// -----

func.func @k(%a: !tile<4x4xf32>, %b: !tile<4x4xf16>, %c: !tile<4x4xf32>) {
  // expected-error @+1 {{matmul: expected two tiles of one type, floats or integers of up to 32 bits, got 4x4xf32 and 4x4xf16}}
  tile.matmul %a, %b, %c : !tile<4x4xf32>, !tile<4x4xf16> -> !tile<4x4xf32>
  return
}

// -----

func.func @k(%a: !tile<4x4xi64>, %b: !tile<4x4xi64>, %c: !tile<4x4xi64>) {
  // expected-error @+1 {{matmul: expected two tiles of one type, floats or integers of up to 32 bits, got 4x4xi64 and 4x4xi64}}
  tile.matmul %a, %b, %c : !tile<4x4xi64>, !tile<4x4xi64> -> !tile<4x4xi64>
  return
}

// -----

func.func @k(%a: !tile<4x8xf16>, %b: !tile<2x4xf16>, %c: !tile<4x4xf32>) {
  // expected-error @+1 {{matmul: expected rhs to have 8 rows to match lhs 4x8xf16, got 2x4xf16}}
  tile.matmul %a, %b, %c : !tile<4x8xf16>, !tile<2x4xf16> -> !tile<4x4xf32>
  return
}

// -----

func.func @k(%a: !tile<4x8xf16>, %b: !tile<8x2xf16>, %c: !tile<4x2xf16>) {
  // expected-error @+1 {{matmul: expected the accumulator to be 4x2xf32, got 4x2xf16}}
  tile.matmul %a, %b, %c : !tile<4x8xf16>, !tile<8x2xf16> -> !tile<4x2xf16>
  return
}

// -----

func.func @k(%a: !tile<4x8xi8>, %b: !tile<8x2xi8>, %c: !tile<2x4xi32>) {
  // expected-error @+1 {{matmul: expected the accumulator to be 4x2xi32, got 2x4xi32}}
  tile.matmul %a, %b, %c : !tile<4x8xi8>, !tile<8x2xi8> -> !tile<2x4xi32>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{print: expected 2 values, one for each {} in the text, got 1}}
  tile.print "{} {}", %x : f32
  return
}

// -----

func.func @k(%x: !tile<4xf8E5M2>) {
  // expected-error @+1 {{add: expected floats of at least 16 bits, got 4xf8e5m2}}
  tile.add %x, %x : !tile<4xf8E5M2>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{cast: only rounding to nearest even gives f8e5m2}}
  tile.cast %x up : f32 -> f8E5M2
  return
}
