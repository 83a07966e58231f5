// RUN: %exits 1 opt-tool %s --run | filecheck %s

// CHECK-NOT: !
// CHECK: unknown-symbol.mlir:5:1: error: the external symbol 'no_such_function' is not in libc
func.func private @no_such_function()
func.func private @putchar(i32) -> i32

func.func @main() {
  %bang = arith.constant 33 : i32
  %0 = func.call @putchar(%bang) : (i32) -> i32
  func.call @no_such_function() : () -> ()
  func.return
}
