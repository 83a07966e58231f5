// RUN: opt-tool %s -p hoopl-flatten | filecheck %s
// RUN: opt-tool %s -p hoopl-flatten | filecheck %s --check-prefix FLAT
// RUN: opt-tool %s -p hoopl-flatten --run --args 4294967296 | filecheck %s --check-prefix RESULT
// RESULT:      2
// RESULT-NEXT: 43
// RESULT-NEXT: 0

func.func @main(%n: index) -> (i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %three = arith.constant 3 : i8
  %top = arith.constant 127 : i8
  // The selector keeps all its bits.
  %picked = scf.index_switch %n -> i8
  case 0 { scf.yield %one : i8 }
  case 4294967296 { scf.yield %two : i8 }
  default { scf.yield %zero : i8 }
  // 126 + 3 would wrap round to below the bound.
  %trips = scf.for %i = %zero to %top step %three iter_args(%count = %zero) -> (i8) : i8 {
    %next = arith.addi %count, %one : i8
    scf.yield %next : i8
  }
  %left = scf.while (%x = %trips) : (i8) -> i8 {
    %more = arith.cmpi sgt, %x, %zero : i8
    %same = scf.if %more -> (i8) { scf.yield %x : i8 } else { scf.yield %zero : i8 }
    scf.condition(%more) %same : i8
  } do {
  ^bb0(%y: i8):
    %less = scf.execute_region -> (i8) {
      cf.br ^subtract
    ^subtract:
      %difference = arith.subi %y, %two : i8
      scf.yield %difference : i8
    }
    scf.yield %less : i8
  }
  func.return %picked, %trips, %left : i8, i8, i8
}
// FLAT-NOT: scf.
// CHECK: cf.switch
// CHECK: arith.addi %i, %three overflow<nsw>
// CHECK: cf.cond_br %more
