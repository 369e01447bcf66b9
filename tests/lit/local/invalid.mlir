// RUN: tilewright-opt %s -split-input-file -verify-diagnostics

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

// -----

func.func @k(%c: i1, %n: i64) {
  scf.if %c {
    // expected-error @+1 {{allocate: a local buffer lasts until the kernel ends, so it cannot stand in a loop or branch}}
    local.allocate %n : !local.buffer<f32>
  }
  return
}

// -----

func.func @k(%c: i1) {
  scf.if %c {
    // expected-error @+1 {{auto_sync: it holds for the whole kernel, so it cannot stand in a loop or branch}}
    local.auto_sync
  }
  return
}

// -----

func.func @k(%x: !local.buffer<i1>, %n: i64) {
  // expected-error @+1 {{get: a buffer of bool holds packed bits}}
  local.get %x[%n] : !local.buffer<i1> -> i1
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %x: !local.buffer<f32>, %n: i64) {
  %part = tile.clip %t ends[%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  // expected-error @+1 {{load: a buffer moves exactly its count, so it takes no clipped tensor}}
  local.load %part[%n], %x count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  return
}

// -----

func.func @k(%id: i64) {
  // expected-error @+1 {{set_flag: a flag joins two different pipes}}
  local.set_flag v to v, %id
  return
}

// -----

func.func @k() {
  %id = tile.constant 8 : i64
  // expected-error @+1 {{wait_flag: expected an id from 0 to 7, got 8}}
  local.wait_flag mte2 to v, %id
  return
}

// -----

func.func @k(%x: !local.buffer<f32>, %n: i64) {
  // expected-error @+1 {{reciprocal: it fills its result with ones before it reads}}
  local.map reciprocal %x, %x count %n : !local.buffer<f32>, !local.buffer<f32>
  return
}

// -----

func.func @k(%x: !tile.tensor<?xf32>, %b: !local.buffer<f32>, %n: i64) {
  %cut = tile.clip %x ends [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  %t = tile.view %cut[%n] sizes [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  // expected-error @+1 {{load: a buffer moves exactly its count, so it takes no clipped tensor}}
  local.load %t[%n], %b count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  return
}
