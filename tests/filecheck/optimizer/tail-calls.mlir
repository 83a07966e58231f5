// RUN: opt-tool %s -p hoopl-tail-calls | filecheck %s
// RUN: opt-tool %s -p hoopl-tail-calls --run --jit-opt 0 --args 100000000 | filecheck %s --check-prefix OUT

// As calls, a hundred million levels would overflow the stack.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_done = arith.cmpi eq, %n, %zero : i64
  cf.cond_br %is_done, ^return(%zero : i64), ^more
^more:
  %less = arith.subi %n, %one : i64
  %rest = func.call @main(%less) : (i64) -> i64
  %sum = arith.addi %n, %rest overflow<nsw> : i64
  cf.br ^return(%sum : i64)
^return(%result: i64):
  func.return %result : i64
}
// CHECK-LABEL: @main
// CHECK-NOT:   {{func.call|nsw}}
// CHECK:       cf.br ^again(%less,

// The order of a difference matters.
func.func @alternating(%n: i64) -> i64 {
  %rest = func.call @alternating(%n) : (i64) -> i64
  %difference = arith.subi %n, %rest : i64
  func.return %difference : i64
}
// CHECK-LABEL: @alternating
// CHECK-NEXT:  func.call
// OUT:      {{^}}5000000050000000{{$}}
