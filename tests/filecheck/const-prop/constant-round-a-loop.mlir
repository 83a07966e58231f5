// RUN: opt-tool %s -p %both | filecheck %s
// RUN: opt-tool %s -p %both --run --args false | filecheck %s --check-prefix RAN

// %x is always 1 only if ^bump is dead, and ^bump is dead only if %x is always 1.
// Folding and branch removal, run in turns, prove neither. Interleaved, they prove both.
func.func @main(%again: i1) -> i64 {
  %one = arith.constant 1 : i64
  cf.br ^head(%one : i64)
^head(%x: i64):
  %same = arith.cmpi eq, %x, %one : i64
  cf.cond_br %same, ^latch(%x : i64), ^bump
^bump:
  %y = arith.addi %x, %one : i64
  cf.br ^latch(%y : i64)
^latch(%z: i64):
  cf.cond_br %again, ^head(%z : i64), ^done
^done:
  func.return %z : i64
}
// CHECK:      ^head:
// CHECK-NEXT:   cf.br ^latch
// CHECK-NEXT: ^latch:
// CHECK-NEXT:   %z = arith.constant 1 : i64
// CHECK:        func.return %z : i64
// RAN: 1
