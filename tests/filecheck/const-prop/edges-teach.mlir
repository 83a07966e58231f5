// RUN: opt-tool %s -p %both | filecheck %s
// RUN: opt-tool %s -p %both --run --entry equal --args 5 | filecheck %s --check-prefix TEN
// RUN: opt-tool %s -p %both --run --entry switch --args 4 | filecheck %s --check-prefix TEN
// RUN: opt-tool %s -p %both --run --entry overwritten --args 0,10 | filecheck %s --check-prefix TEN
// RUN: opt-tool %s -p %both --run --entry zeros --args -0.0 | filecheck %s --check-prefix MINUS
// TEN: 10
// MINUS: -0.0

// What an edge teaches holds only where that edge leads.
func.func @equal(%x: i64) -> i64 {
  %five = arith.constant 5 : i64
  %other = arith.cmpi ne, %x, %five : i64
  cf.cond_br %other, ^join(%x : i64), ^is_five
^is_five:
  %twice = arith.addi %x, %x : i64
  cf.br ^join(%twice : i64)
^join(%y: i64):
  %z = arith.maxsi %x, %y : i64
  func.return %z : i64
}
// CHECK-LABEL: @equal
// CHECK:       %twice = arith.constant 10
// CHECK:       %z = arith.maxsi %x, %y

func.func @switch(%x: i64) -> i64 {
  cf.switch %x : i64, [default: ^other, 4: ^four]
^four:
  %six = arith.constant 6 : i64
  %sum = arith.addi %x, %six : i64
  func.return %sum : i64
^other:
  func.return %x : i64
}
// CHECK-LABEL: @switch
// CHECK:       %sum = arith.constant 10
// CHECK:       func.return %x

func.func @same_target(%c: i1) -> i1 {
  cf.cond_br %c, ^next, ^next
^next:
  func.return %c : i1
}
// CHECK-LABEL: @same_target
// CHECK:       func.return %c

// The test is of what the variable held, not of what it holds.
func.func @overwritten(%x: i64, %y: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %x, %cell[] : memref<i64>
  %old = memref.load %cell[] : memref<i64>
  memref.store %y, %cell[] : memref<i64>
  %was_zero = arith.cmpi eq, %old, %zero : i64
  cf.cond_br %was_zero, ^yes, ^no
^yes:
  %new = memref.load %cell[] : memref<i64>
  func.return %new : i64
^no:
  func.return %zero : i64
}
// CHECK-LABEL: @overwritten
// CHECK:       %new = memref.load

// -0.0 equals 0.0, and is another value.
func.func @zeros(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %same = arith.cmpf oeq, %x, %zero : f64
  cf.cond_br %same, ^yes, ^no
^yes:
  func.return %x : f64
^no:
  func.return %zero : f64
}
// CHECK-LABEL: @zeros
// CHECK:       func.return %x
