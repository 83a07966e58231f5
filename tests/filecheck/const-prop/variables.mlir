// RUN: opt-tool %s -p %both | filecheck %s
// RUN: opt-tool %s -p %both --run --entry escapes | filecheck %s --check-prefix RAN
// RUN: opt-tool %s -p %both --run --entry in_llvm | filecheck %s --check-prefix RAN
// RAN: 2

func.func private @set(%cell: memref<i64>) {
  %two = arith.constant 2 : i64
  memref.store %two, %cell[] : memref<i64>
  func.return
}

func.func @escapes() -> i64 {
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %one, %cell[] : memref<i64>
  func.call @set(%cell) : (memref<i64>) -> ()
  %value = memref.load %cell[] : memref<i64>
  func.return %value : i64
}
// CHECK-LABEL: @escapes
// CHECK:       memref.store
// CHECK:       %value = memref.load

// An llvm.func gets constants and jumps of its own dialect.
llvm.func @in_llvm() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %cell : i64, !llvm.ptr
  %value = llvm.load %cell : !llvm.ptr -> i64
  %sum = llvm.add %value, %value : i64
  %less = llvm.icmp "slt" %one, %sum : i64
  llvm.cond_br %less, ^yes, ^no
^yes:
  llvm.return %sum : i64
^no:
  llvm.return %one : i64
}
// CHECK-LABEL: @in_llvm
// CHECK-NEXT:  %sum = llvm.mlir.constant(2) : i64
// CHECK-NEXT:  llvm.br ^yes

func.func @read_in_part() -> i8 {
  %one = arith.constant 1 : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %cell : i64, !llvm.ptr
  %byte = llvm.load %cell : !llvm.ptr -> i8
  func.return %byte : i8
}
// CHECK-LABEL: @read_in_part
// CHECK:       llvm.store
// CHECK:       %byte = llvm.load

func.func @unwritten_kills_no_path() -> i64 {
  %cell = memref.alloca() : memref<i1>
  %one = arith.constant 1 : i64
  %c = memref.load %cell[] : memref<i1>
  cf.cond_br %c, ^yes, ^no
^yes:
  func.return %one : i64
^no:
  func.return %one : i64
}
// CHECK-LABEL: @unwritten_kills_no_path
// CHECK:       cf.cond_br
