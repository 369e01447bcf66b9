// RUN: tilewright-opt %s -split-input-file -verify-diagnostics
// What only text can get wrong. tests/unit/local has the mistakes that C++ can make.

// expected-error @+1 {{a buffer cannot hold 'index'}}
func.func private @element(!local.buffer<index>)

// -----

func.func @sources(%x: !local.buffer<f32>, %s: f32, %n: i64) {
  // expected-error @+1 {{add: expected the sources (buffer, buffer) or (buffer, scalar), got (scalar, buffer)}}
  local.map add %x, %s, %x count %n : !local.buffer<f32>, f32, !local.buffer<f32>
  return
}

// -----

func.func @types(%x: !local.buffer<f32>, %y: !local.buffer<f16>, %n: i64) {
  // expected-error @+1 {{exp: expected f32, got f16; cast it first}}
  local.map exp %x, %y count %n : !local.buffer<f32>, !local.buffer<f16>
  return
}

// -----

func.func @mask(%x: !local.buffer<f32>, %n: i64) {
  // expected-error @+1 {{compare: expected}}
  local.compare lt %x, %x, %x count %n : !local.buffer<f32>, !local.buffer<f32>, !local.buffer<f32>
  return
}

// -----

func.func @rank(%t: !tile.tensor<?x?xf32>, %x: !local.buffer<f32>, %n: i64) {
  // expected-error @+1 {{load: expected one index for each axis of the ?x?xf32 tensor, got 1}}
  local.load %t[%n], %x count %n : !tile.tensor<?x?xf32>, !local.buffer<f32>
  return
}

// -----

func.func @product(%x: !local.buffer<f32>, %n: i64) {
  // expected-error @+1 {{reduce_mul: expected add, max or min}}
  %p = local.reduce mul %x work %x count %n : !local.buffer<f32> -> f32
  return
}

// -----

func.func @float64(%n: i64) {
  // expected-error @+1 {{allocate: no buffer instruction takes f64; use tiles, or move its bits as u64}}
  %x = local.allocate %n : !local.buffer<f64>
  return
}
