// Addition and subtraction. A right side has no overflow flags, so it is never more poisonous than its left.

// x + 0 = x - 0 = x, and x - x = 0
hoopl.rule "add-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  hoopl.left %sum : i32
  hoopl.right %x : i32
}
hoopl.rule "subtract-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %difference = arith.subi %x, %zero : i32
  hoopl.left %difference : i32
  hoopl.right %x : i32
}
hoopl.rule "subtract-self" forall <i32> (%x: i32) {
  %difference = arith.subi %x, %x : i32
  hoopl.left %difference : i32
  %zero = arith.constant 0 : i32
  hoopl.right %zero : i32
}

// What is added and then subtracted cancels
hoopl.rule "add-back" forall <i32> (%x: i32, %y: i32) {
  %difference = arith.subi %x, %y : i32
  %sum = arith.addi %difference, %y : i32
  hoopl.left %sum : i32
  hoopl.right %x : i32
}
hoopl.rule "subtract-back" forall <i32> (%x: i32, %y: i32) {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  hoopl.left %difference : i32
  hoopl.right %x : i32
}
hoopl.rule "subtract-difference" forall <i32> (%x: i32, %y: i32) {
  %difference = arith.subi %x, %y : i32
  %difference2 = arith.subi %x, %difference : i32
  hoopl.left %difference2 : i32
  hoopl.right %y : i32
}
hoopl.rule "subtract-minuend" forall <i32> (%x: i32, %y: i32) {
  %difference = arith.subi %x, %y : i32
  %difference2 = arith.subi %difference, %x : i32
  hoopl.left %difference2 : i32
  %zero = arith.constant 0 : i32
  %difference3 = arith.subi %zero, %y : i32
  hoopl.right %difference3 : i32
}
hoopl.rule "subtract-sum" forall <i32> (%x: i32, %y: i32) {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %x, %sum : i32
  hoopl.left %difference : i32
  %zero = arith.constant 0 : i32
  %difference2 = arith.subi %zero, %y : i32
  hoopl.right %difference2 : i32
}

// x + y * -1 = x - y
hoopl.rule "add-negated" forall <i32> (%x: i32, %y: i32) {
  %ones = arith.constant -1 : i32
  %product = arith.muli %y, %ones : i32
  %sum = arith.addi %x, %product : i32
  hoopl.left %sum : i32
  %difference = arith.subi %x, %y : i32
  hoopl.right %difference : i32
}

// Two constants become one
hoopl.rule "(x+a)+b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %sum = arith.addi %x, %a : i32
  %sum2 = arith.addi %sum, %b : i32
  hoopl.left %sum2 : i32
  %sum3 = arith.addi %a, %b : i32
  %sum4 = arith.addi %x, %sum3 : i32
  hoopl.right %sum4 : i32
}
hoopl.rule "(x-a)+b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %x, %a : i32
  %sum = arith.addi %difference, %b : i32
  hoopl.left %sum : i32
  %difference2 = arith.subi %b, %a : i32
  %sum2 = arith.addi %x, %difference2 : i32
  hoopl.right %sum2 : i32
}
hoopl.rule "(a-x)+b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %a, %x : i32
  %sum = arith.addi %difference, %b : i32
  hoopl.left %sum : i32
  %sum2 = arith.addi %a, %b : i32
  %difference2 = arith.subi %sum2, %x : i32
  hoopl.right %difference2 : i32
}
hoopl.rule "(x+a)-b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %sum = arith.addi %x, %a : i32
  %difference = arith.subi %sum, %b : i32
  hoopl.left %difference : i32
  %difference2 = arith.subi %a, %b : i32
  %sum2 = arith.addi %x, %difference2 : i32
  hoopl.right %sum2 : i32
}
hoopl.rule "(x-a)-b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %x, %a : i32
  %difference2 = arith.subi %difference, %b : i32
  hoopl.left %difference2 : i32
  %sum = arith.addi %a, %b : i32
  %difference3 = arith.subi %x, %sum : i32
  hoopl.right %difference3 : i32
}
hoopl.rule "(a-x)-b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %a, %x : i32
  %difference2 = arith.subi %difference, %b : i32
  hoopl.left %difference2 : i32
  %difference3 = arith.subi %a, %b : i32
  %difference4 = arith.subi %difference3, %x : i32
  hoopl.right %difference4 : i32
}
hoopl.rule "b-(x+a)" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %sum = arith.addi %x, %a : i32
  %difference = arith.subi %b, %sum : i32
  hoopl.left %difference : i32
  %difference2 = arith.subi %b, %a : i32
  %difference3 = arith.subi %difference2, %x : i32
  hoopl.right %difference3 : i32
}
hoopl.rule "b-(x-a)" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %x, %a : i32
  %difference2 = arith.subi %b, %difference : i32
  hoopl.left %difference2 : i32
  %sum = arith.addi %a, %b : i32
  %difference3 = arith.subi %sum, %x : i32
  hoopl.right %difference3 : i32
}
hoopl.rule "b-(a-x)" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %difference = arith.subi %a, %x : i32
  %difference2 = arith.subi %b, %difference : i32
  hoopl.left %difference2 : i32
  %difference3 = arith.subi %b, %a : i32
  %sum = arith.addi %x, %difference3 : i32
  hoopl.right %sum : i32
}

// Adding 0 never carries
hoopl.rule "add-zero-extended" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %sum, %carry = arith.addui_extended %x, %zero : i32, i1
  hoopl.left %sum, %carry : i32, i1
  %false = arith.constant false
  hoopl.right %x, %false : i32, i1
}
