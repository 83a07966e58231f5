// RUN: opt-tool %s -p hoopl-dead-loops | filecheck %s
// RUN: opt-tool %s -p hoopl-dead-loops --run --jit-opt 0 --args 4000000000000000000 | filecheck %s --check-prefix OUT

func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %next = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^head(%next : i64), ^done
^done:
  func.return %n : i64
}
// CHECK-LABEL: @main
// CHECK-NOT:   cf.cond_br

// In steps of two, the counter may miss the bound for ever.
func.func @may_not_end(%n: i64) {
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %next = arith.addi %i, %two : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^head(%next : i64), ^done
^done:
  func.return
}
// CHECK-LABEL: @may_not_end
// CHECK:       cf.cond_br %more, ^head
// OUT:      {{^}}4000000000000000000{{$}}
