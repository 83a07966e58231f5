// RUN: %exits 7 opt-tool %s --run | filecheck %s
// CHECK: 7 and 2.50

// RUN: opt-tool %s --run --entry echo --args -1,1e3,true,340282366920938463463374607431768211455 | filecheck %s --check-prefix ECHO
// ECHO:      -1
// ECHO-NEXT: 1000.0
// ECHO-NEXT: true
// ECHO-NEXT: -1

// RUN: %exits 139 opt-tool %s --run --entry crash --args 0 | filecheck %s --check-prefix CRASH
// CRASH: opt-tool: error: the program crashed with SIGSEGV

// RUN: %exits 1 opt-tool %s --run --entry check --args false | filecheck %s --check-prefix ASSERT
// ASSERT: error: assertion failed: 100%s "sure"

// RUN: %exits 1 opt-tool %s --run --entry echo | filecheck %s --check-prefix COUNT
// COUNT: running.mlir:{{[0-9]+}}:1: error: @echo takes 4 arguments, but --args gives 0

// RUN: %exits 1 opt-tool %s --run --entry check --args 2 | filecheck %s --check-prefix VALUE
// VALUE: error: --args: '2' is not true or false

llvm.mlir.global internal constant @format("%d and %.2f\0A\00") {addr_space = 0 : i32} : !llvm.array<13 x i8>
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func private @unknown_but_unused()

func.func @main() -> i32 {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %seven = arith.constant 7 : i32
  %real = arith.constant 2.5 : f64
  %0 = llvm.call @printf(%format, %seven, %real) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  func.return %seven : i32
}

func.func private @echo(%a: i32, %b: f32, %c: i1, %d: i128) -> (i32, f32, i1, i128) {
  func.return %a, %b, %c, %d : i32, f32, i1, i128
}

func.func @crash(%address: i64) -> i64 {
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %value = llvm.load %pointer : !llvm.ptr -> i64
  func.return %value : i64
}

func.func @check(%c: i1) {
  cf.assert %c, "100%s \"sure\""
  func.return
}
