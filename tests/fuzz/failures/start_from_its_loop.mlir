// %x is defined inside a loop or branch that takes it
func.func @k(%m: i1) {
  scf.while (%a = %x) : (i64) -> i64 {
    scf.condition(%m) %a : i64
  } do {
  ^bb0(%x: i64):
    scf.yield %x : i64
  }
  return
}
