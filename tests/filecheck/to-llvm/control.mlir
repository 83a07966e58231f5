// RUN: opt-tool %s -p hoopl-to-llvm | filecheck %s
// RUN: opt-tool %s -t llvm | filecheck %s --check-prefix LLVM
// RUN: opt-tool %s -p hoopl-to-llvm | opt-tool --run --args 2 --jit-opt 0 | filecheck %s --check-prefix RAN

func.func private @"two \"results\""(%x: index) -> (index, f32) {
  %y = arith.addi %x, %x overflow<nsw> : index
  %narrow = arith.index_cast %y : index to i8
  %real = arith.uitofp %narrow : i8 to f32
  func.return %y, %real : index, f32
}
// CHECK: llvm.func internal @"two \22results\22"(%x: i64) -> !llvm.struct<(i64, f32)>
// CHECK: hoopl_llvm.uitofp
// LLVM:  define internal {i64, float} @"two \22results\22"(i64 %v0)
// LLVM:  add nsw i64

// ^use comes before the block that dominates it, and three edges go to one block.
func.func @main(%x: index) -> index {
  cf.br ^define
^use(%chosen: index):
  %sum = arith.addi %chosen, %y : index
  func.return %sum : index
^define:
  %y, %real = func.call @"two \"results\""(%x) : (index) -> (index, f32)
  cf.switch %x : index, [default: ^use(%x : index), 1: ^use(%x : index), 2: ^use(%y : index)]
^nowhere:
  %itself = arith.addi %itself, %x : index
  cf.br ^use(%itself : index)
}
// CHECK:     "hoopl_llvm.switch"
// CHECK-NOT: %itself
// RAN: 8
