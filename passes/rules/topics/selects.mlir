// Selects.

// With one possible answer
hoopl.rule "select-same" forall <i32> (%p: i1, %x: i32) {
  %chosen = arith.select %p, %x, %x : i32
  hoopl.left %chosen : i32
  hoopl.right %x : i32
}
hoopl.rule "select-true" forall <i32> (%x: i32, %y: i32) {
  %true = arith.constant true
  %chosen = arith.select %true, %x, %y : i32
  hoopl.left %chosen : i32
  hoopl.right %x : i32
}
hoopl.rule "select-false" forall <i32> (%x: i32, %y: i32) {
  %false = arith.constant false
  %chosen = arith.select %false, %x, %y : i32
  hoopl.left %chosen : i32
  hoopl.right %y : i32
}
hoopl.rule "select-if-equal" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi eq, %x, %y : i32
  %chosen = arith.select %test, %x, %y : i32
  hoopl.left %chosen : i32
  hoopl.right %y : i32
}
hoopl.rule "select-if-different" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi ne, %x, %y : i32
  %chosen = arith.select %test, %x, %y : i32
  hoopl.left %chosen : i32
  hoopl.right %x : i32
}

// Between 1 and 0
hoopl.rule "select-condition" forall (%p: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %chosen = arith.select %p, %true, %false : i1
  hoopl.left %chosen : i1
  hoopl.right %p : i1
}
hoopl.rule "select-negation" forall (%p: i1) {
  %false = arith.constant false
  %true = arith.constant true
  %chosen = arith.select %p, %false, %true : i1
  hoopl.left %chosen : i1
  %flipped = arith.xori %p, %true : i1
  hoopl.right %flipped : i1
}
hoopl.rule "select-one-or-zero" forall <i32> (%p: i1) {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %chosen = arith.select %p, %one, %zero : i32
  hoopl.left %chosen : i32
  %wide = arith.extui %p : i1 to i32
  hoopl.right %wide : i32
}
hoopl.rule "select-zero-or-one" forall <i32> (%p: i1) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %chosen = arith.select %p, %zero, %one : i32
  hoopl.left %chosen : i32
  %true = arith.constant true
  %flipped = arith.xori %p, %true : i1
  %wide = arith.extui %flipped : i1 to i32
  hoopl.right %wide : i32
}

// On a negation, and twice on one condition
hoopl.rule "select-not" forall <i32> (%p: i1, %x: i32, %y: i32) {
  %true = arith.constant true
  %flipped = arith.xori %p, %true : i1
  %chosen = arith.select %flipped, %x, %y : i32
  hoopl.left %chosen : i32
  %chosen2 = arith.select %p, %y, %x : i32
  hoopl.right %chosen2 : i32
}
hoopl.rule "select-again-if-true" forall <i32> (%p: i1, %x: i32, %y: i32, %z: i32) {
  %chosen = arith.select %p, %x, %y : i32
  %chosen2 = arith.select %p, %chosen, %z : i32
  hoopl.left %chosen2 : i32
  %chosen3 = arith.select %p, %x, %z : i32
  hoopl.right %chosen3 : i32
}
hoopl.rule "select-again-if-false" forall <i32> (%p: i1, %x: i32, %y: i32, %z: i32) {
  %chosen = arith.select %p, %y, %z : i32
  %chosen2 = arith.select %p, %x, %chosen : i32
  hoopl.left %chosen2 : i32
  %chosen3 = arith.select %p, %x, %z : i32
  hoopl.right %chosen3 : i32
}
