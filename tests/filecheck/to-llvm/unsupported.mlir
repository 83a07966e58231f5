// RUN: opt-tool %s -p hoopl-to-llvm --split-input-file --verify-diagnostics | filecheck %s

func.func @f() {
  // CHECK: unsupported.mlir:5:3: error: cannot lower 'test.op' to LLVM: it has no lowering
  "test.op"() : () -> ()
  func.return
}

// -----
// CHECK: error: cannot lower 'func.func' to LLVM: the type tensor<2xi8> has no lowering
func.func private @f(tensor<2xi8>)
