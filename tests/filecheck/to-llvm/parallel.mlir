// RUN: opt-tool %s --run --args 4 --jit-opt 0 | filecheck %s
// RUN: opt-tool %s -p hoopl-flatten | filecheck %s --check-prefix FLAT
// FLAT-NOT: scf.

// Over i in 0..n and j in 1, 3, 5: the sum of i * j, and the greatest of i - j.
// CHECK:      54
// CHECK-NEXT: 2
func.func @main(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %sum, %most = "scf.parallel"(%c0, %c1, %n, %c6, %c1, %c2, %c0, %c0) <{operandSegmentSizes = array<i32: 2, 2, 2, 2>}> ({
  ^trip(%i: index, %j: index):
    %product = "scf.parallel"(%c0, %i, %c1, %c0) <{operandSegmentSizes = array<i32: 1, 1, 1, 1>}> ({
    ^inner(%k: index):
      scf.reduce(%j : index) {
      ^add(%a: index, %b: index):
        %c = arith.addi %a, %b : index
        scf.reduce.return %c : index
      }
    }) : (index, index, index, index) -> index
    %difference = arith.subi %i, %j : index
    scf.reduce(%product, %difference : index, index) {
    ^add(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }, {
    ^choose(%a: index, %b: index):
      %is_more = arith.cmpi sgt, %b, %a : index
      %c = scf.if %is_more -> (index) { scf.yield %b : index } else { scf.yield %a : index }
      scf.reduce.return %c : index
    }
  }) : (index, index, index, index, index, index, index, index) -> (index, index)
  func.return %sum, %most : index, index
}
