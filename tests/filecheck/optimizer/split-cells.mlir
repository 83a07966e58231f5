// RUN: opt-tool %s -p hoopl-split-cells | filecheck %s
// RUN: opt-tool %s -p hoopl-split-cells --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

func.func private @malloc(i64) -> !llvm.ptr
func.func private @free(!llvm.ptr)

// The two fields become values, which meet at ^join. The buffer goes, with its malloc and its free.
func.func @main(%n: i64) -> i64 {
  %size = arith.constant 16 : i64
  %pair = func.call @malloc(%size) : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  %narrow = arith.trunci %n : i64 to i32
  llvm.store %narrow, %pair : i32, !llvm.ptr
  llvm.store %size, %second : i64, !llvm.ptr
  %is_small = arith.cmpi slt, %n, %size : i64
  cf.cond_br %is_small, ^set, ^join
^set:
  llvm.store %n, %second : i64, !llvm.ptr
  cf.br ^join
^join:
  %a = llvm.load %pair : !llvm.ptr -> i32
  %b = llvm.load %second : !llvm.ptr -> i64
  func.call @free(%pair) : (!llvm.ptr) -> ()
  %wide = arith.extsi %a : i32 to i64
  %product = arith.muli %wide, %b : i64
  func.return %product : i64
}
// CHECK-LABEL: @main
// CHECK-NOT:   {{call|llvm}}
// CHECK:       ^join(%{{.*}}: i64):
// CHECK-NEXT:  arith.extsi %narrow
// OUT:      {{^}}25{{$}}
