// Mistakes that ODS catches, before any verifier of ours can trip over them.
//
// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

func.func @k() {
  // expected-error @+1 {{expected 2 operands, but found 0}}
  "tile.add"() : () -> f32
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{requires one result}}
  "tile.exp"(%x) : (f32) -> ()
  return
}

// -----

func.func @k(%x: f80) {
  // expected-error @+1 {{must be scalar or tile, but got 'f80'}}
  tile.exp %x : f80
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>) {
  // expected-error @+1 {{must be scalar or tile}}
  tile.not %t : !tile.tensor<?xf32>
  return
}

// -----

func.func @k(%x: f32, %y: f16) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  "tile.add"(%x, %y) : (f32, f16) -> f32
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{Invalid attribute `predicate`}}
  "tile.cmp"(%x, %x) <{predicate = 9 : i32}> : (f32, f32) -> i1
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>, %m: i1) {
  // expected-error @+1 {{mask is a mask with the shape of result}}
  "tile.select"(%m, %x, %x) : (i1, !tile<4x8xf32>, !tile<4x8xf32>) -> !tile<4x8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // expected-error @+1 {{requires attribute 'axis'}}
  "tile.reduce"(%x) <{kind = 0 : i32}> : (!tile<4x8xf32>) -> !tile<4x8xf32>
  return
}

// -----

func.func @k(%x: f32) {
  // expected-error @+1 {{must be tile, but got 'f32'}}
  tile.sort %x axis 0 : f32
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{must be scalar, but got 'f80'}}
  tile.constant 1.0 : f80
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>) {
  // expected-error @+1 {{expected 2 or more operands}}
  "tile.load"(%t) : (!tile.tensor<?xf32>) -> !tile<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f16) {
  // expected-error @+1 {{pad has the element type of tensor}}
  "tile.load"(%t, %i, %pad) : (!tile.tensor<?xf32>, i64, f16) -> !tile<8xf32>
  return
}

// -----

func.func @k(%t: memref<8xf32>) {
  // expected-error @+1 {{must be tensor}}
  tile.dim %t axis 0 : memref<8xf32>
  return
}

// -----

func.func @k(%x: !tile<4x8xf32>) {
  // A use is verified before a definition that wrongly follows it.
  tile.slice %x[%i, %i] : !tile<4x8xf32> -> !tile<1x1xf32>
  // expected-error @+1 {{requires attribute 'value'}}
  %i = "tile.constant"() : () -> i64
  return
}
