// RUN: opt-tool %s -p hoopl-to-llvm --split-input-file --verify-diagnostics | filecheck %s

func.func @f() {
  // CHECK: unsupported.mlir:5:3: error: cannot lower 'test.op' to LLVM: it has no lowering
  "test.op"() : () -> ()
  func.return
}

// -----
// CHECK: error: cannot lower 'func.func' to LLVM: the type tensor<2xi8> has no lowering
func.func private @f(tensor<2xi8>)

// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  %zero = arith.constant 0 : index
  scf.for %j = %zero to %i step %i {
    // CHECK: unsupported.mlir:18:5: error: cannot lower 'memref.subview' to LLVM: memref<2xf32> has the offset 0, where the result's is dynamic
    %row = memref.subview %m[%j, 0][1, 2][1, 1] : memref<4x4xf32> to memref<2xf32>
  }
  func.return
}

// -----
func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  // CHECK: cannot lower 'memref.collapse_shape' to LLVM: the dimensions that it joins are not contiguous
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>
  func.return
}

// -----
func.func @f(%m: memref<2xf32>) {
  // CHECK: cannot lower 'memref.cast' to LLVM: no memref<2xf32> is also a memref<3xf32>
  %more = "memref.cast"(%m) : (memref<2xf32>) -> memref<3xf32>
  func.return
}

// -----
// CHECK: the layout of memref<4xf32, affine_map<(d0) -> ((d0 mod 2))>> does not give a stride for each dimension
func.func private @f(memref<4xf32, affine_map<(i) -> (i mod 2)>>)

// -----
func.func @f(%x: f32, %m: memref<4xf32>) {
  // CHECK: cannot lower 'linalg.fill' to LLVM: it has no lowering: run convert-linalg-to-loops first
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  func.return
}
