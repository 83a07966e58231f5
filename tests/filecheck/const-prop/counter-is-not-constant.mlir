// RUN: opt-tool %s -p %both | filecheck %s
// RUN: opt-tool %s -p %both --run --args 5 | filecheck %s --check-prefix RAN

// On the first trip %i appears to be 0, and so do its uses in other blocks.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  cf.br ^body
^body:
  %j = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %j, %n : i64
  cf.cond_br %more, ^head(%j : i64), ^done
^done:
  %twice = arith.addi %j, %j : i64
  func.return %twice : i64
}
// CHECK: %j = arith.addi %i, %one
// CHECK: %twice = arith.addi %j, %j
// RAN: 10
