// RUN: opt-tool %s -p printf-to-llvm --run --args 3 --jit-opt 0 | filecheck %s

// CHECK: 0 1 2 3 3 -1 total 8
func.func @main(%n: index) {
  %zero = arith.constant 0 : i64
  %none = arith.constant -1 : index
  %cells = memref.alloca() : memref<6xindex>
  "affine.parallel"() <{lowerBoundsMap = affine_map<() -> (0, 0)>, lowerBoundsGroups = dense<1> : tensor<2xi32>,
      upperBoundsMap = affine_map<() -> (6, 3, 4)>, upperBoundsGroups = dense<[1, 2]> : tensor<2xi32>,
      steps = [3, 1], reductions = []}> ({
  ^trip(%row: index, %column: index):
    %i = affine.apply affine_map<(a, b) -> (a + b)> (%row, %column)
    %value = "affine.if"(%i) <{condition = affine_set<(i) : (4 - i >= 0)>}> ({
      %least = "affine.min"(%i, %n) <{map = affine_map<(i)[n] -> (i, n)>}> : (index, index) -> index
      "affine.yield"(%least) : (index) -> ()
    }, {
      "affine.yield"(%none) : (index) -> ()
    }) : (index) -> index
    affine.store %value, %cells[%i] : memref<6xindex>
    "affine.yield"() : () -> ()
  }) : () -> ()
  %total = affine.for %i = 0 to 6 iter_args(%sum = %zero) -> (i64) {
    %value = affine.load %cells[%i] : memref<6xindex>
    printf.print_format "{} ", %value : index
    %word = builtin.unrealized_conversion_cast %value : index to i64
    %more = arith.addi %sum, %word : i64
    affine.yield %more : i64
  }
  printf.print_format "total {}\n", %total : i64
  func.return
}
