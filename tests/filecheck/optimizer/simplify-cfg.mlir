// RUN: opt-tool %s -p hoopl-simplify-cfg | filecheck %s
// RUN: opt-tool %s -p hoopl-simplify-cfg --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

// The empty blocks go, the branch becomes a select, and what is left is one block.
func.func @empty_arms(%c: i1, %a: i64, %b: i64) -> i64 {
  cf.cond_br %c, ^yes, ^no
^yes:
  cf.br ^join(%a : i64)
^no:
  cf.br ^further
^further:
  cf.br ^join(%b : i64)
^join(%x: i64):
  cf.br ^end
^end:
  func.return %x : i64
}
// CHECK-LABEL: @empty_arms
// CHECK-NEXT:  %[[X:.*]] = arith.select %c, %a, %b
// CHECK-NEXT:  func.return %[[X]]

// Each edge to ^test decides its branch.
func.func @threaded(%c: i1, %a: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.cond_br %c, ^square, ^test(%zero, %a : i64, i64)
^square:
  %product = arith.muli %a, %a : i64
  cf.br ^test(%one, %product : i64, i64)
^test(%state: i64, %x: i64):
  %is_set = arith.cmpi eq, %state, %one : i64
  cf.cond_br %is_set, ^keep, ^negate
^keep:
  func.return %x : i64
^negate:
  %negated = arith.subi %zero, %x : i64
  func.return %negated : i64
}
// CHECK-LABEL: @threaded
// CHECK:       cf.cond_br %c
// CHECK-NOT:   arith.cmpi
// CHECK-NOT:   cf.

// A guard comes before the loop, and the test after its body.
func.func @rotated(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero, %zero : i64, i64)
^head(%i: i64, %sum: i64):
  %more = arith.cmpi slt, %i, %n : i64
  cf.cond_br %more, ^body, ^done
^body:
  %new = arith.addi %sum, %i : i64
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next, %new : i64, i64)
^done:
  func.return %sum : i64
}
// CHECK-LABEL: @rotated
// CHECK:       arith.cmpi slt, %zero, %n
// CHECK-NEXT:  cf.cond_br
// CHECK:       %next = arith.addi
// CHECK-NEXT:  arith.cmpi slt, %next, %n
// CHECK-NEXT:  cf.cond_br {{.*}}, ^body(

// Two tests of one value become a switch.
func.func @tests(%x: i64, %a: i64, %b: i64) -> i64 {
  %five = arith.constant 5 : i64
  %is_five = arith.cmpi eq, %x, %five : i64
  cf.cond_br %is_five, ^end(%a : i64), ^next
^next:
  %nine = arith.constant 9 : i64
  %is_not_nine = arith.cmpi ne, %nine, %x : i64
  cf.cond_br %is_not_nine, ^end(%x : i64), ^end(%b : i64)
^end(%result: i64):
  func.return %result : i64
}
// CHECK-LABEL: @tests
// CHECK-NOT:   arith.cmpi
// CHECK:       cf.switch %x

// A cycle of empty blocks may be shortened, but stays.
func.func @endless() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}
// CHECK-LABEL: @endless
// CHECK:       ^[[SELF:.*]]:
// CHECK-NEXT:  cf.br ^[[SELF]]

func.func @main(%n: i64) -> (i64, i64, i64) {
  %true = arith.constant true
  %zero = arith.constant 0 : i64
  %a = func.call @empty_arms(%true, %n, %zero) : (i1, i64, i64) -> i64
  %b = func.call @threaded(%true, %n) : (i1, i64) -> i64
  %c = func.call @rotated(%n) : (i64) -> i64
  %d = func.call @tests(%n, %c, %b) : (i64, i64, i64) -> i64
  func.return %a, %b, %d : i64, i64, i64
}
// OUT:      {{^}}5{{$}}
// OUT-NEXT: {{^}}25{{$}}
// OUT-NEXT: {{^}}10{{$}}
