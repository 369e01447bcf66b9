// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

func.func @k(%t: !tile.tensor<?xf32>) {
  // expected-error @+1 {{dim: expected an axis from 0 to 0 for ?xf32 tensor, got 1}}
  tile.dim %t axis 1 : !tile.tensor<?xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f32) {
  // expected-error @+1 {{load: expected one index for each axis of the ?xf32 tensor, got 2}}
  tile.load %t[%i, %i] pad %pad : !tile.tensor<?xf32> -> !tile<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f32) {
  // expected-error @+1 {{load: expected f32 elements to match the tensor, got 8xf16}}
  tile.load %t[%i] pad %pad : !tile.tensor<?xf32> -> !tile<8xf16>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f32) {
  // expected-error @+1 {{prefetch: expected a tile of rank 1 to match the ?xf32 tensor, got 4x8xf32}}
  tile.prefetch %t[%i] pad %pad : !tile.tensor<?xf32> -> !tile<4x8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f32) {
  // expected-error @+1 {{load_scalar: expected one index for each axis of the ?xf32 tensor, got 0}}
  tile.load_scalar %t[] pad %pad : !tile.tensor<?xf32> -> f32
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %x: !tile<8xi32>) {
  // expected-error @+1 {{store: expected f32 elements to match the tensor, got 8xi32; cast it first}}
  tile.store %t[%i], %x : !tile.tensor<?xf32>, !tile<8xi32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %x: f16) {
  // expected-error @+1 {{store_scalar: expected f32 elements to match the tensor, got f16; cast it first}}
  tile.store_scalar %t[%i], %x : !tile.tensor<?xf32>, f16
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: !tile<8xf32>, %pad: f32) {
  // expected-error @+1 {{gather: expected integer indices of shape 8, got 8xf32}}
  tile.gather %t[%i] pad %pad : !tile.tensor<?xf32>, !tile<8xf32> -> !tile<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: !tile<4xi32>, %x: !tile<8xf32>) {
  // expected-error @+1 {{scatter: expected integer indices of shape 8, got 4xi32}}
  tile.scatter %t[%i], %x : !tile.tensor<?xf32>, [!tile<4xi32>], !tile<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %x: !tile<8xf32>) {
  // expected-error @+1 {{atomic: expected add, max or min, got mul}}
  tile.atomic mul %t[%i], %x : !tile.tensor<?xf32>, !tile<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xi1>, %i: i64, %x: !tile<8xi1>) {
  // expected-error @+1 {{atomic: expected integers or floats}}
  tile.atomic add %t[%i], %x : !tile.tensor<?xi1>, !tile<8xi1>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %x: !tile<4x8xf32>) {
  // expected-error @+1 {{atomic: expected a tile of rank 1}}
  tile.atomic add %t[%i], %x : !tile.tensor<?xf32>, !tile<4x8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?x?xf32>, %i: i64) {
  // expected-error @+1 {{view: expected a tensor of rank 1, got a ?x?xf32 tensor}}
  tile.view %t[%i] sizes [%i] : !tile.tensor<?x?xf32> -> !tile.tensor<?xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64) {
  // expected-error @+1 {{view: expected 1 to 5 sizes, got 0}}
  tile.view %t[%i] sizes [] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64) {
  %n = tile.constant -2 : i64
  // expected-error @+1 {{view: expected an offset and sizes of at least 0, got -2}}
  tile.view %t[%i] sizes [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %i: i64) {
  // expected-error @+1 {{view: expected the result to be '!tile.tensor<?xf32>'}}
  tile.view %t[%i] sizes [%i] : !tile.tensor<?xf32> -> !tile.tensor<8xf32>
  return
}

// -----

func.func @k(%t: !tile.tensor<?x?xf32>, %i: i64) {
  // expected-error @+1 {{clip: expected one index for each axis of the ?x?xf32 tensor, got 1}}
  tile.clip %t ends [%i] : !tile.tensor<?x?xf32> -> !tile.tensor<?x?xf32>
  return
}
