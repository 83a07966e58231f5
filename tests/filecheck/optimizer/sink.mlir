// RUN: opt-tool %s -p hoopl-sink | filecheck %s
// RUN: opt-tool %s -p hoopl-sink --run --jit-opt 0 --args true,3 | filecheck %s --check-prefix OUT

func.func @main(%c: i1, %x: i64) -> i64 {
  %square = arith.muli %x, %x : i64
  %twice = arith.addi %square, %square : i64
  cf.cond_br %c, ^needs_it, ^does_not
^needs_it:
  func.return %twice : i64
^does_not:
  func.return %x : i64
}
// CHECK:      ^needs_it:
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// OUT:      {{^}}18{{$}}
