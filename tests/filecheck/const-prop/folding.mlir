// RUN: opt-tool %s -p %both --print-debuginfo | filecheck %s
// RUN: opt-tool %s -p %both --run --args 3 | filecheck %s --check-prefix RAN
// RUN: opt-tool %s --run --args 3 | filecheck %s --check-prefix RAN

func.func @main(%x: i8) -> (i8, i8, f32, i8, i8) {
  %hundred = arith.constant 100 : i8
  %wraps = arith.addi %hundred, %hundred : i8 loc("a.c":3:7)
  %low, %high = arith.mului_extended %hundred, %hundred : i8
  %big = arith.constant 16777217 : i32
  %rounds = arith.sitofp %big : i32 to f32
  %yes = arith.constant true
  %chosen = arith.select %yes, %hundred, %x : i8
  cf.switch %wraps : i8, [default: ^no, -56: ^yes(%x : i8)]
^no:
  func.return %x, %x, %rounds, %x, %x : i8, i8, f32, i8, i8
^yes(%y: i8):
  func.return %wraps, %high, %rounds, %chosen, %y : i8, i8, f32, i8, i8
}
// CHECK:      %wraps = arith.constant -56 : i8 loc("a.c":3:7)
// CHECK-NEXT: %high = arith.constant 39 : i8
// CHECK-NEXT: %rounds = arith.constant 0x4B800000 : f32
// CHECK-NEXT: %chosen = arith.constant 100 : i8
// CHECK-NEXT: cf.br ^yes(%x : i8)
// RAN:      -56
// RAN-NEXT: 39
// RAN-NEXT: 16777216.0
// RAN-NEXT: 100
// RAN-NEXT: 3

func.func @undefined() -> i8 {
  %zero = arith.constant 0 : i8
  %q = arith.remsi %zero, %zero : i8
  func.return %q : i8
}
// CHECK: %q = arith.remsi
