// RUN: opt-tool %s -p hoopl-unroll,hoopl-simplify-cfg,hoopl-dead-code | filecheck %s
// RUN: opt-tool %s -p hoopl-unroll,hoopl-simplify-cfg,hoopl-dead-code --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

// A thousand trips fold to nothing.
func.func @sum() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %n = arith.constant 1000 : i64
  cf.br ^head(%zero, %zero : i64, i64)
^head(%i: i64, %sum: i64):
  %new = arith.addi %sum, %i : i64
  %next = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^head(%next, %new : i64, i64), ^done
^done:
  func.return %new : i64
}
// CHECK-LABEL: @sum
// CHECK-NEXT:  arith.constant 499500
// CHECK-NEXT:  func.return

// Three trips leave their products.
func.func @cube(%x: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %n = arith.constant 3 : i64
  cf.br ^head(%zero, %one : i64, i64)
^head(%i: i64, %power: i64):
  %more = arith.cmpi slt, %i, %n : i64
  cf.cond_br %more, ^body, ^done
^body:
  %new = arith.muli %power, %x : i64
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next, %new : i64, i64)
^done:
  func.return %power : i64
}
// CHECK-LABEL:   @cube
// CHECK-COUNT-3: arith.muli
// CHECK-NEXT:    func.return

// Constants decide this one too, and it never ends.
func.func @endless() {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %flipped = arith.xori %i, %one : i64
  %more = arith.cmpi sge, %flipped, %zero : i64
  cf.cond_br %more, ^head(%flipped : i64), ^done
^done:
  func.return
}
// CHECK-LABEL: @endless
// CHECK:       cf.cond_br %more, ^head

func.func @main(%n: i64) -> (i64, i64) {
  %a = func.call @sum() : () -> i64
  %b = func.call @cube(%n) : (i64) -> i64
  func.return %a, %b : i64, i64
}
// OUT:      {{^}}499500{{$}}
// OUT-NEXT: {{^}}125{{$}}
