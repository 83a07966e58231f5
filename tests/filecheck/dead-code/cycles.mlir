// RUN: opt-tool %s -p hoopl-dead-code | filecheck %s
// RUN: opt-tool %s -p hoopl-dead-code --run --args 4 | filecheck %s --check-prefix RAN

// %junk feeds only itself, by way of a block argument and a variable.
func.func @main(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %one, %cell[] : memref<i64>
  cf.br ^head(%n, %one : i64, i64)
^head(%junk: i64, %i: i64):
  %old = memref.load %cell[] : memref<i64>
  %more_junk = arith.muli %junk, %old : i64
  memref.store %more_junk, %cell[] : memref<i64>
  %next = arith.addi %i, %one : i64
  %left = arith.subi %n, %i : i64
  cf.switch %left : i64, [default: ^head(%more_junk, %next : i64, i64), 0: ^done(%junk, %next : i64, i64)]
^done(%unused: i64, %result: i64):
  func.return %result : i64
}
// CHECK:      %one = arith.constant
// CHECK-NEXT: cf.br ^head(%one : i64)
// CHECK-NEXT: ^head(%i: i64):
// CHECK-NEXT: %next = arith.addi
// CHECK:      default: ^head(%next : i64),
// CHECK-NEXT: 0: ^done(%next : i64)
// RAN: 5

func.func @endless_loops_stay() {
  cf.br ^loop
^loop:
  cf.br ^loop
}
// CHECK-LABEL: @endless_loops_stay
// CHECK:       ^loop:
// CHECK-NEXT:  cf.br ^loop

// Where nothing reaches, a use may come before its definition.
func.func @unreachable(%x: i64) -> i64 {
  func.return %x : i64
^nowhere:
  %itself = arith.ori %itself, %x : i64
  %ping = arith.muli %pong, %x : i64
  %pong = arith.addi %x, %x : i64
  func.return %ping : i64
}
// CHECK-LABEL: @unreachable
// CHECK:       ^nowhere:
// CHECK-NEXT:  %ping =
// CHECK-NEXT:  %pong =
