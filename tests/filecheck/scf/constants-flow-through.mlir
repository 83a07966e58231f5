// RUN: opt-tool %s -p %both | filecheck %s
// RUN: opt-tool %s -p %both --run --args 5 | filecheck %s --check-prefix RESULT
// RUN: opt-tool %s --run --args 5 | filecheck %s --check-prefix RESULT
// RESULT: 25

// %k and the variable are 1 on every trip, but only because the else arm is dead. The loop stays a loop.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %one, %cell[] : memref<i64>
  %sum, %last = scf.for %i = %zero to %n step %one iter_args(%s = %zero, %k = %one) -> (i64, i64) : i64 {
    %held = memref.load %cell[] : memref<i64>
    %same = arith.cmpi eq, %held, %k : i64
    %next = scf.if %same -> i64 {
      scf.yield %k : i64
    } else {
      memref.store %i, %cell[] : memref<i64>
      scf.yield %n : i64
    }
    %total = arith.addi %s, %i : i64
    scf.yield %total, %next : i64, i64
  }
  %a = func.call @every_arm(%n) : (i64) -> i64
  %b = func.call @while(%n) : (i64) -> i64
  %c = arith.addi %sum, %last : i64
  %d = arith.addi %a, %b : i64
  %result = arith.addi %c, %d : i64
  func.return %result : i64
}
// CHECK-LABEL: func @main
// CHECK-NOT:   memref
// CHECK:       %sum = scf.for %i = %zero to %n step %one iter_args(%s = %zero) -> (i64)
// CHECK-NEXT:    %total = arith.addi %s, %i
// CHECK-NEXT:    scf.yield %total : i64
// CHECK-NEXT:  }
// CHECK-NEXT:  %last = arith.constant 1

// Every arm gives 7, if each knows its case. With no result and no effect left, the ops go.
func.func @every_arm(%n: i64) -> i64 {
  %seven = arith.constant 7 : i64
  %index = arith.index_cast %n : i64 to index
  %picked = scf.index_switch %index -> i64
  case 7 {
    %back = arith.index_cast %index : index to i64
    scf.yield %back : i64
  }
  default {
    %inner = scf.execute_region -> i64 {
      scf.yield %seven : i64
    }
    scf.yield %inner : i64
  }
  func.return %picked : i64
}
// CHECK-LABEL: func @every_arm
// CHECK-NEXT:  %picked = arith.constant 7
// CHECK-NEXT:  func.return %picked

func.func @while(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  %count, %stride = scf.while (%i = %zero, %by = %two) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi slt, %i, %n : i64
    scf.condition(%more) %i, %by : i64, i64
  } do {
  ^bb0(%j: i64, %step: i64):
    %next = arith.addi %j, %step : i64
    scf.yield %next, %step : i64, i64
  }
  %half = arith.divui %stride, %two : i64
  %result = arith.addi %count, %half : i64
  func.return %result : i64
}
// CHECK-LABEL: func @while
// CHECK:       %count = scf.while (%i = %zero) : (i64) -> i64
// CHECK:         %step = arith.constant 2
// CHECK:       %half = arith.constant 1
