// RUN: opt-tool %s -p hoopl-inline | filecheck %s
// RUN: opt-tool %s -p hoopl-inline --run --jit-opt 0 | filecheck %s --check-prefix RESULT --match-full-lines
// RESULT: 1500001

// Its 4 KiB would fill the stack in the loop of @main, if they were taken on each trip.
func.func private @through_memory(%x: i64) -> i64 {
  %at = arith.constant 9 : index
  %cells = memref.alloca() : memref<512xi64>
  memref.store %x, %cells[%at] : memref<512xi64>
  %y = memref.load %cells[%at] : memref<512xi64>
  func.return %y : i64
}

func.func private @two_returns(%x: i64) -> i64 {
  %one = arith.constant 1 : i64
  %odd = arith.trunci %x : i64 to i1
  cf.cond_br %odd, ^yes, ^no
^yes:
  func.return %one : i64
^no:
  %two = arith.constant 2 : i64
  func.return %two : i64
}

// Both are marked, so one of them has to break the cycle.
func.func private @even(%n: i64) -> i64 attributes {hoopl.inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %done = arith.cmpi eq, %n, %zero : i64
  %r = scf.if %done -> (i64) {
    scf.yield %one : i64
  } else {
    %m = arith.subi %n, %one : i64
    %s = func.call @odd(%m) : (i64) -> i64
    scf.yield %s : i64
  }
  func.return %r : i64
}
func.func private @odd(%n: i64) -> i64 attributes {hoopl.inline} {
  %one = arith.constant 1 : i64
  %m = arith.subi %n, %one : i64
  %s = func.call @even(%m) : (i64) -> i64
  func.return %s : i64
}
// CHECK-LABEL: func private @even
// CHECK:       func.call @even

func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %many = arith.constant 1000000 : i64
  %ten = arith.constant 10 : i64
  %start = func.call @even(%ten) : (i64) -> i64
  %sum = scf.for %i = %zero to %many step %one iter_args(%s = %start) -> (i64) : i64 {
    %j = func.call @through_memory(%i) : (i64) -> i64
    %k = func.call @two_returns(%j) : (i64) -> i64
    %t = arith.addi %s, %k : i64
    scf.yield %t : i64
  }
  func.return %sum : i64
}
// CHECK-LABEL: func @main
// CHECK-NEXT:  memref.alloca
// CHECK:       scf.for
// CHECK-NOT:   func.call
