// Comparisons, minima and maxima.

// With itself
hoopl.rule "eq-self" forall <i32> (%x: i32) {
  %test = arith.cmpi eq, %x, %x : i32
  hoopl.left %test : i1
  %true = arith.constant true
  hoopl.right %true : i1
}
hoopl.rule "ne-self" forall <i32> (%x: i32) {
  %test = arith.cmpi ne, %x, %x : i32
  hoopl.left %test : i1
  %false = arith.constant false
  hoopl.right %false : i1
}
hoopl.rule "slt-self" forall <i32> (%x: i32) {
  %test = arith.cmpi slt, %x, %x : i32
  hoopl.left %test : i1
  %false = arith.constant false
  hoopl.right %false : i1
}
hoopl.rule "sle-self" forall <i32> (%x: i32) {
  %test = arith.cmpi sle, %x, %x : i32
  hoopl.left %test : i1
  %true = arith.constant true
  hoopl.right %true : i1
}
hoopl.rule "sgt-self" forall <i32> (%x: i32) {
  %test = arith.cmpi sgt, %x, %x : i32
  hoopl.left %test : i1
  %false = arith.constant false
  hoopl.right %false : i1
}
hoopl.rule "sge-self" forall <i32> (%x: i32) {
  %test = arith.cmpi sge, %x, %x : i32
  hoopl.left %test : i1
  %true = arith.constant true
  hoopl.right %true : i1
}
hoopl.rule "ult-self" forall <i32> (%x: i32) {
  %test = arith.cmpi ult, %x, %x : i32
  hoopl.left %test : i1
  %false = arith.constant false
  hoopl.right %false : i1
}
hoopl.rule "ule-self" forall <i32> (%x: i32) {
  %test = arith.cmpi ule, %x, %x : i32
  hoopl.left %test : i1
  %true = arith.constant true
  hoopl.right %true : i1
}
hoopl.rule "ugt-self" forall <i32> (%x: i32) {
  %test = arith.cmpi ugt, %x, %x : i32
  hoopl.left %test : i1
  %false = arith.constant false
  hoopl.right %false : i1
}
hoopl.rule "uge-self" forall <i32> (%x: i32) {
  %test = arith.cmpi uge, %x, %x : i32
  hoopl.left %test : i1
  %true = arith.constant true
  hoopl.right %true : i1
}

// The negation of a comparison is the opposite one
hoopl.rule "not-eq" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi eq, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi ne, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-ne" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi ne, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi eq, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-slt" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi slt, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi sge, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-sle" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi sle, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi sgt, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-sgt" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi sgt, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi sle, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-sge" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi sge, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi slt, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-ult" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi ult, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi uge, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-ule" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi ule, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi ugt, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-ugt" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi ugt, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi ule, %x, %y : i32
  hoopl.right %test2 : i1
}
hoopl.rule "not-uge" forall <i32> (%x: i32, %y: i32) {
  %test = arith.cmpi uge, %x, %y : i32
  %true = arith.constant true
  %flipped = arith.xori %test, %true : i1
  hoopl.left %flipped : i1
  %test2 = arith.cmpi ult, %x, %y : i32
  hoopl.right %test2 : i1
}

// A constant goes on the right. Equality matches either way round as it is
hoopl.rule "slt-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi slt, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi sgt, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "sle-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi sle, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi sge, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "sgt-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi sgt, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi slt, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "sge-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi sge, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi sle, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "ult-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi ult, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi ugt, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "ule-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi ule, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi uge, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "ugt-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi ugt, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi ult, %x, %c : i32
  hoopl.right %test2 : i1
}
hoopl.rule "uge-constant-first" forall <i32> (%x: i32, const %c: i32) {
  %test = arith.cmpi uge, %c, %x : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi ule, %x, %c : i32
  hoopl.right %test2 : i1
}

// The minimum and the maximum of one value
hoopl.rule "minsi-self" forall <i32> (%x: i32) {
  %extreme = arith.minsi %x, %x : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}
hoopl.rule "maxsi-self" forall <i32> (%x: i32) {
  %extreme = arith.maxsi %x, %x : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}
hoopl.rule "minui-self" forall <i32> (%x: i32) {
  %extreme = arith.minui %x, %x : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}
hoopl.rule "maxui-self" forall <i32> (%x: i32) {
  %extreme = arith.maxui %x, %x : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}

// With the least and the greatest number. Signed, c + c = 0 for the least and c + 1 wraps for the greatest
hoopl.rule "minui-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %extreme = arith.minui %x, %zero : i32
  hoopl.left %extreme : i32
  hoopl.right %zero : i32
}
hoopl.rule "maxui-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %extreme = arith.maxui %x, %zero : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}
hoopl.rule "minui-ones" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %extreme = arith.minui %x, %ones : i32
  hoopl.left %extreme : i32
  hoopl.right %x : i32
}
hoopl.rule "maxui-ones" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %extreme = arith.maxui %x, %ones : i32
  hoopl.left %extreme : i32
  hoopl.right %ones : i32
}
hoopl.rule "minsi-least" forall <i32> (%x: i32, const %c: i32) {
  %extreme = arith.minsi %x, %c : i32
  hoopl.left %extreme : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi ne, %c, %zero : i32
  %sum = arith.addi %c, %c : i32
  %test2 = arith.cmpi eq, %sum, %zero : i32
  %both = arith.andi %test, %test2 : i1
  hoopl.guard %both
  hoopl.right %c : i32
}
hoopl.rule "maxsi-least" forall <i32> (%x: i32, const %c: i32) {
  %extreme = arith.maxsi %x, %c : i32
  hoopl.left %extreme : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi ne, %c, %zero : i32
  %sum = arith.addi %c, %c : i32
  %test2 = arith.cmpi eq, %sum, %zero : i32
  %both = arith.andi %test, %test2 : i1
  hoopl.guard %both
  hoopl.right %x : i32
}
hoopl.rule "minsi-greatest" forall <i32> (%x: i32, const %c: i32) {
  %extreme = arith.minsi %x, %c : i32
  hoopl.left %extreme : i32
  %one = arith.constant 1 : i32
  %sum = arith.addi %c, %one : i32
  %test = arith.cmpi slt, %sum, %c : i32
  hoopl.guard %test
  hoopl.right %x : i32
}
hoopl.rule "maxsi-greatest" forall <i32> (%x: i32, const %c: i32) {
  %extreme = arith.maxsi %x, %c : i32
  hoopl.left %extreme : i32
  %one = arith.constant 1 : i32
  %sum = arith.addi %c, %one : i32
  %test = arith.cmpi slt, %sum, %c : i32
  hoopl.guard %test
  hoopl.right %c : i32
}

// A test of a boolean for truth is that boolean
hoopl.rule "eq-true" forall (%p: i1) {
  %true = arith.constant true
  %test = arith.cmpi eq, %p, %true : i1
  hoopl.left %test : i1
  hoopl.right %p : i1
}
hoopl.rule "ne-false" forall (%p: i1) {
  %false = arith.constant false
  %test = arith.cmpi ne, %p, %false : i1
  hoopl.left %test : i1
  hoopl.right %p : i1
}
