// RUN: opt-tool %s -p hoopl-const-args,hoopl-pure-calls,hoopl-dead-functions | filecheck %s
// RUN: opt-tool %s -p hoopl-const-args,hoopl-pure-calls,hoopl-dead-functions --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT
// RUN: opt-tool %s -p hoopl-optimize --run --entry square --args 7 | filecheck %s --check-prefix ENTRY

// Every call passes 2, the recursive one by handing it on.
func.func private @scale(%n: i64, %factor: i64, %x: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_done = arith.cmpi eq, %n, %zero : i64
  cf.cond_br %is_done, ^done, ^more
^more:
  %less = arith.subi %n, %one : i64
  %new = arith.muli %x, %factor : i64
  %result = func.call @scale(%less, %factor, %new) : (i64, i64, i64) -> i64
  func.return %result : i64
^done:
  func.return %x : i64
}
// CHECK-LABEL: func.func private @scale(%n: i64, %x: i64)
// CHECK-NEXT:  arith.constant 2

// It always gives 1, but may fail, so its call stays.
func.func private @check(%c: i1) -> i64 {
  cf.assert %c, "no"
  %one = arith.constant 1 : i64
  func.return %one : i64
}
// CHECK-LABEL: func.func private @check

// One call is unused and the other is evaluated, and then nothing calls it.
func.func private @square(%x: i64) -> i64 {
  %product = arith.muli %x, %x : i64
  func.return %product : i64
}
// CHECK-NOT: @square

// Anyone may call a public function, with anything.
func.func @public(%x: i64) -> i64 {
  func.return %x : i64
}
// CHECK-LABEL: func.func @public(%x: i64)

func.func @main(%n: i64) -> (i64, i64, i64) {
  %two = arith.constant 2 : i64
  %five = arith.constant 5 : i64
  %three = arith.subi %n, %two : i64
  %is_big = arith.cmpi sgt, %n, %two : i64
  %a = func.call @scale(%three, %two, %n) : (i64, i64, i64) -> i64
  %b = func.call @check(%is_big) : (i1) -> i64
  %c = func.call @square(%five) : (i64) -> i64
  %unused = func.call @square(%n) : (i64) -> i64
  %also_unused = func.call @public(%two) : (i64) -> i64
  func.return %a, %b, %c : i64, i64, i64
}
// CHECK-LABEL: @main
// CHECK:       func.call @check
// CHECK-NEXT:  %c = arith.constant 25
// CHECK-NEXT:  func.return %a, %{{[0-9]+}}, %c

// The entry of a run is kept, though it is private.
// ENTRY: 49
// OUT:      {{^}}40{{$}}
// OUT-NEXT: {{^}}1{{$}}
// OUT-NEXT: {{^}}25{{$}}
