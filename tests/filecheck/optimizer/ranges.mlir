// RUN: opt-tool %s -p hoopl-ranges,hoopl-dead-code | filecheck %s
// RUN: opt-tool %s -p hoopl-ranges,hoopl-dead-code --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

// The counter stays in [0, 10), so its check always passes, and its remainder by 100 is itself.
func.func @checked() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %ten = arith.constant 10 : i64
  %hundred = arith.constant 100 : i64
  cf.br ^head(%zero, %zero : i64, i64)
^head(%i: i64, %sum: i64):
  %more = arith.cmpi slt, %i, %ten : i64
  cf.cond_br %more, ^check, ^done
^check:
  %is_inside = arith.cmpi ult, %i, %hundred : i64
  cf.cond_br %is_inside, ^body, ^fail
^body:
  %digit = arith.remsi %i, %hundred : i64
  %new = arith.addi %sum, %digit : i64
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next, %new : i64, i64)
^fail:
  func.return %hundred : i64
^done:
  func.return %sum : i64
}
// CHECK-LABEL: @checked
// CHECK:       ^check:
// CHECK-NEXT:  cf.br ^body
// CHECK:       arith.addi %sum, %i
// CHECK-NOT:   ^fail

// At eight bits the sum may wrap, so it may be negative.
func.func @wraps(%x: i8) -> i1 {
  %zero = arith.constant 0 : i8
  %mask = arith.constant 127 : i8
  %low = arith.andi %x, %mask : i8
  %sum = arith.addi %low, %mask : i8
  %is_negative = arith.cmpi slt, %sum, %zero : i8
  func.return %is_negative : i1
}
// CHECK-LABEL: @wraps
// CHECK:       arith.cmpi slt

// Nothing is known of %n, but the counter is below it, and a < b shows that they differ.
func.func @related(%n: index, %a: i64, %b: i64) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %is_inside = arith.cmpi sgt, %n, %i : index
    cf.assert %is_inside, "outside"
  }
  %is_less = arith.cmpi slt, %a, %b : i64
  scf.if %is_less {
    %differs = arith.cmpi ne, %a, %b : i64
    cf.assert %differs, "the same"
    %is_below = arith.cmpi ult, %a, %b : i64
    cf.assert %is_below, "not below"
  }
  func.return
}
// CHECK-LABEL: @related
// CHECK-NOT:   cf.assert
// CHECK:       %is_below = arith.cmpi ult

func.func @main(%n: i8) -> (i64, i1) {
  %a = func.call @checked() : () -> i64
  %b = func.call @wraps(%n) : (i8) -> i1
  func.return %a, %b : i64, i1
}
// OUT:      {{^}}45{{$}}
// OUT-NEXT: {{^}}true{{$}}
