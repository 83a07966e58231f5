// RUN: opt-tool %s -p hoopl-cse,hoopl-dead-code | filecheck %s
// RUN: opt-tool %s -p hoopl-cse,hoopl-dead-code --run --args 5 | filecheck %s --check-prefix OUT

memref.global "private" constant @table : memref<2x2xi64> = dense<[[1, 2], [3, 4]]>
llvm.mlir.global internal constant @record([7 : i8, [8 : i32, 9 : i32]]) : !llvm.struct<(i8, !llvm.array<2 x i32>)>
llvm.mlir.global internal @changing(6 : i32) : i32

func.func @main(%x: i64) -> (i64, index, i32, i32, i64) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x2xi64>
  %three = memref.load %table[%one, %zero] : memref<2x2xi64>
  %view = memref.cast %table : memref<2x2xi64> to memref<?x?xi64>
  %two = memref.dim %view, %one : memref<?x?xi64>
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %last = llvm.getelementptr %record[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %nine = llvm.load %last : !llvm.ptr -> i32
  %changing = llvm.mlir.addressof @changing : !llvm.ptr
  %same = llvm.getelementptr %changing[0] : (!llvm.ptr) -> !llvm.ptr, i32
  %six = llvm.load %same : !llvm.ptr -> i32
  %real = llvm.bitcast %x : i64 to f64
  %back = llvm.bitcast %real : f64 to i64
  func.return %three, %two, %nine, %six, %back : i64, index, i32, i32, i64
}
// CHECK-LABEL: @main
// CHECK-NEXT:  %three = arith.constant 3
// CHECK-NEXT:  arith.constant 2
// CHECK-NEXT:  %nine = arith.constant 9
// CHECK-NEXT:  llvm.mlir.addressof @changing
// CHECK-NEXT:  %six = llvm.load %changing
// CHECK-NEXT:  func.return %three, %two, %nine, %six, %x

// OUT:      3
// OUT-NEXT: 2
// OUT-NEXT: 9
// OUT-NEXT: 6
// OUT-NEXT: 5
