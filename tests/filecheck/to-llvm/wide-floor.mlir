// RUN: opt-tool %s --run --args=-7,3 | filecheck %s

// The high word, then the low word, of -3. MLIR 22 gets the high word wrong.
// CHECK:      {{^}}-1
// CHECK-NEXT: {{^}}-3
func.func @main(%a: i64, %b: i64) -> (i64, i64) {
  %dividend = arith.extsi %a : i64 to i128
  %divisor = arith.extsi %b : i64 to i128
  %quotient = arith.floordivsi %dividend, %divisor : i128
  %bits = arith.constant 64 : i128
  %shifted = arith.shrui %quotient, %bits : i128
  %high = arith.trunci %shifted : i128 to i64
  %low = arith.trunci %quotient : i128 to i64
  func.return %high, %low : i64, i64
}
