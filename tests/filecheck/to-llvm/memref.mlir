// RUN: opt-tool %s --run --args 3 --jit-opt 0 | filecheck %s
// RUN: opt-tool %s -p %both,hoopl-to-llvm --run --args 3 | filecheck %s

"memref.global"() <{sym_name = "table", sym_visibility = "private", type = memref<2x3xi16>, initial_value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>, constant}> : () -> ()

func.func private @corner(%m: memref<?x?xi16>) -> (i16, index) {
  %one = arith.constant 1 : index
  %columns = "memref.dim"(%m, %one) : (memref<?x?xi16>, index) -> index
  %last = arith.subi %columns, %one : index
  %value = memref.load %m[%one, %last] : memref<?x?xi16>
  func.return %value, %columns : i16, index
}

func.func @main(%n: index) -> (i16, index, i16) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %table = memref.get_global @table : memref<2x3xi16>
  %view = "memref.cast"(%table) : (memref<2x3xi16>) -> memref<?x?xi16>
  %heap = memref.alloc(%two, %n) {alignment = 64 : i64} : memref<?x?xi16>
  "memref.copy"(%view, %heap) : (memref<?x?xi16>, memref<?x?xi16>) -> ()
  %value, %columns = func.call @corner(%heap) : (memref<?x?xi16>) -> (i16, index)
  %stack = memref.alloca(%n) : memref<?xi16>
  %four = memref.load %heap[%one, %zero] : memref<?x?xi16>
  memref.store %four, %stack[%two] : memref<?xi16>
  memref.dealloc %heap : memref<?x?xi16>
  %back = memref.load %stack[%two] : memref<?xi16>
  func.return %value, %columns, %back : i16, index, i16
}
// CHECK:      6
// CHECK-NEXT: 3
// CHECK-NEXT: 4
