// RUN: opt-tool %s --split-input-file --verify-diagnostics -p hoopl-rules | filecheck %s

// CHECK: in the rule 'types', the left side has the type (i1), but the right has (i8)
hoopl.rule "types" forall (%x: i8) {
  %y = arith.cmpi eq, %x, %x : i8
  hoopl.left %y : i1
  hoopl.right %x : i8
}

// -----
// CHECK: in the rule 'unbound', the variable %y does not occur on the left
hoopl.rule "unbound" forall (%x: i8, %y: i8) {
  %z = arith.addi %x, %x : i8
  hoopl.left %z : i8
  hoopl.right %y : i8
}

// -----
// CHECK: in the rule 'bare', the left side must be more than a variable
hoopl.rule "bare" forall (%x: i8) {
  hoopl.left %x : i8
  hoopl.right %x : i8
}

// -----
// CHECK: in the rule 'phase', '[3]' is not an activation
hoopl.rule "phase" "[3]" forall (%x: i8) {
  %z = arith.addi %x, %x : i8
  hoopl.left %z : i8
  hoopl.right %x : i8
}

// -----
// CHECK: in the rule 'width', the type i16 does not occur on the left
hoopl.rule "width" forall <i8, i16> (%x: i8) {
  %z = arith.addi %x, %x : i8
  hoopl.left %z : i8
  hoopl.right %x : i8
}

// -----
// CHECK: in the rule 'guard', the guard has 'func.call', which cannot be evaluated
hoopl.rule "guard" forall (%x: i8) {
  %z = arith.addi %x, %x : i8
  hoopl.left %z : i8
  %ok = func.call @ask(%x) : (i8) -> i1
  hoopl.guard %ok
  hoopl.right %x : i8
}

// -----
// CHECK:      error: rules and inlining do not end in @f. They fired:
// CHECK-NEXT:   {{[0-9]+}} there
// CHECK-NEXT:   {{[0-9]+}} back
hoopl.rule "there" forall (%x: i8, %y: i8) {
  %a = arith.minsi %x, %y : i8
  hoopl.left %a : i8
  %b = arith.minui %x, %y : i8
  hoopl.right %b : i8
}
hoopl.rule "back" forall (%x: i8, %y: i8) {
  %a = arith.minui %x, %y : i8
  hoopl.left %a : i8
  %b = arith.minsi %x, %y : i8
  hoopl.right %b : i8
}
func.func @f(%x: i8, %y: i8) -> i8 {
  %a = arith.minsi %x, %y : i8
  func.return %a : i8
}

// -----
// CHECK: warning: the rule 'typo' can never fire: its right side calls @fsat, which this module does not declare
hoopl.rule "typo" forall (%x: i8) {
  %a = func.call @slow(%x) : (i8) -> i8
  hoopl.left %a : i8
  %b = func.call @fsat(%x) : (i8) -> i8
  hoopl.right %b : i8
}
// CHECK: warning: the rule 'twice' may never fire, because the rule 'typo' may rewrite @slow first. Give 'typo' the activation "[1]"
hoopl.rule "twice" forall (%x: i8) {
  %a = func.call @slow(%x) : (i8) -> i8
  %b = arith.addi %a, %a : i8
  hoopl.left %b : i8
  hoopl.right %x : i8
}
func.func private @slow(i8) -> i8
