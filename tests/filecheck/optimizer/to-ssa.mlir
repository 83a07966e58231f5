// RUN: opt-tool %s -p hoopl-to-ssa | filecheck %s
// RUN: opt-tool %s -p hoopl-to-ssa --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

// Only %sum is live at the head, so %square gets no argument there.
func.func @blocks(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %sum = memref.alloca() : memref<i64>
  %square = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  memref.store %zero, %sum[] : memref<i64>
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %more = arith.cmpi slt, %i, %n : i64
  cf.cond_br %more, ^body, ^done
^body:
  llvm.store %i, %square : i64, !llvm.ptr
  %old = memref.load %sum[] : memref<i64>
  %term = llvm.load %square : !llvm.ptr -> i64
  %new = arith.addi %old, %term : i64
  memref.store %new, %sum[] : memref<i64>
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next : i64)
^done:
  %result = memref.load %sum[] : memref<i64>
  func.return %result : i64
}
// CHECK-LABEL: @blocks
// CHECK-NOT:   alloca
// CHECK:       ^head(%i: i64, %sum: i64):
// CHECK:       %new = arith.addi %sum, %i
// CHECK:       func.return %sum

// scf keeps its structure, and gains results. The `if` gains an `else` too.
func.func @regions(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = memref.alloca() : memref<i64>
  memref.store %zero, %total[] : memref<i64>
  scf.for %i = %zero to %n step %one : i64 {
    %low = arith.andi %i, %one : i64
    %even = arith.cmpi eq, %low, %zero : i64
    scf.if %even {
      %old = memref.load %total[] : memref<i64>
      %new = arith.addi %old, %i : i64
      memref.store %new, %total[] : memref<i64>
    }
  }
  %result = memref.load %total[] : memref<i64>
  func.return %result : i64
}
// CHECK-LABEL: @regions
// CHECK-NOT:   memref
// CHECK:       scf.for {{.*}} iter_args(%[[TOTAL:.*]] = %zero)
// CHECK:       } else {
// CHECK-NEXT:  scf.yield %[[TOTAL]]
// CHECK-NOT:   memref

// %cell is a variable only once %pointer has gone.
func.func @pointer(%x: i64) -> i64 {
  %one = arith.constant 1 : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %pointer = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %cell, %pointer : !llvm.ptr, !llvm.ptr
  %alias = llvm.load %pointer : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %alias : i64, !llvm.ptr
  %result = llvm.load %cell : !llvm.ptr -> i64
  func.return %result : i64
}
// CHECK-LABEL: @pointer
// CHECK-NOT:   llvm.
// CHECK:       func.return %x

func.func @main(%n: i64) -> (i64, i64, i64) {
  %a = func.call @blocks(%n) : (i64) -> i64
  %b = func.call @regions(%n) : (i64) -> i64
  %twice = arith.addi %b, %b : i64
  %c = func.call @pointer(%twice) : (i64) -> i64
  func.return %a, %b, %c : i64, i64, i64
}
// OUT:      {{^}}10{{$}}
// OUT-NEXT: {{^}}6{{$}}
// OUT-NEXT: {{^}}12{{$}}
