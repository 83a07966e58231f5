// RUN: opt-tool %s -p hoopl-dead-code | filecheck %s
// RUN: opt-tool %s -p hoopl-dead-code --run --args 4,true | filecheck %s --check-prefix RESULT
// RESULT: 3

func.func @main(%n: i64, %c: i1) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  // This store is live only if the loop runs no times.
  memref.store %zero, %cell[] : memref<i64>
  %unused = scf.for %i = %zero to %n step %one iter_args(%waste = %n) -> (i64) : i64 {
    scf.if %c {
      memref.store %waste, %cell[] : memref<i64>
    }
    memref.store %i, %cell[] : memref<i64>
    %more = arith.muli %waste, %i : i64
    scf.yield %more : i64
  }
  scf.for %j = %zero to %n step %one : i64 {
    %nothing = arith.addi %j, %j : i64
  }
  // This one has no effect either, but it may not end.
  scf.while : () -> () {
    %never = arith.cmpi slt, %n, %zero : i64
    scf.condition(%never)
  } do {
    scf.yield
  }
  %result = memref.load %cell[] : memref<i64>
  func.return %result : i64
}
// CHECK:      memref.store %zero
// CHECK-NEXT: scf.for %i = %zero to %n step %one : i64 {
// CHECK-NEXT:   memref.store %i
// CHECK-NEXT: }
// CHECK-NEXT: scf.while
