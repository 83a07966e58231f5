// RUN: opt-tool %s --run --jit-opt 0 | filecheck %s
// RUN: opt-tool %s -p hoopl-to-llvm | opt-tool --run | filecheck %s

"memref.global"() <{sym_name = "flags", sym_visibility = "private", type = memref<3xi1>, initial_value = dense<[true, false, true]> : tensor<3xi1>}> : () -> ()
"memref.global"() <{sym_name = "odd", sym_visibility = "public", type = memref<3xf32>, initial_value = dense<[0xFF800000, 0x7FC00000, -0.0]> : tensor<3xf32>, constant}> : () -> ()
"memref.global"() <{sym_name = "log", sym_visibility = "private", type = memref<2x3xindex>, initial_value = dense<-7> : tensor<2x3xindex>, alignment = 256 : i64}> : () -> ()
"memref.global"() <{sym_name = "shelf", sym_visibility = "private", type = memref<memref<?xi8>>, initial_value}> : () -> ()

func.func private @printI64(index)
func.func private @printNewline()
func.func private @show(%n: index) {
  func.call @printI64(%n) : (index) -> ()
  func.call @printNewline() : () -> ()
  func.return
}

func.func private @forget_rank(%m: memref<2x3xindex>) -> (memref<*xindex>, i1) {
  %any = "memref.cast"(%m) : (memref<2x3xindex>) -> memref<*xindex>
  %true = arith.constant true
  func.return %any, %true : memref<*xindex>, i1
}

func.func @main() -> (i1, i1, f32, f32, f32, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index

  // An unranked result outlives the frame that described it.
  // CHECK:      3
  // CHECK-NEXT: -7
  %log = memref.get_global @log : memref<2x3xindex>
  %any, %true = func.call @forget_rank(%log) : (memref<2x3xindex>) -> (memref<*xindex>, i1)
  %columns = memref.dim %any, %c1 : memref<*xindex>
  func.call @show(%columns) : (index) -> ()
  %ranked = "memref.cast"(%any) : (memref<*xindex>) -> memref<?x?xindex, affine_map<(i, j) -> (i * 3 + j)>>
  %splat = memref.load %ranked[%c1, %c2] : memref<?x?xindex, affine_map<(i, j) -> (i * 3 + j)>>
  func.call @show(%splat) : (index) -> ()

  // The offset and the stride of a column, and the alignment of its buffer.
  // CHECK-NEXT: 2
  // CHECK-NEXT: 3
  // CHECK-NEXT: 0
  %column = memref.subview %log[0, %c2][2, 1][1, 1] : memref<2x3xindex> to memref<2xindex, strided<[3], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %column : memref<2xindex, strided<[3], offset: ?>> -> memref<index>, index, index, index
  %address = "memref.extract_aligned_pointer_as_index"(%base) : (memref<index>) -> index
  %c256 = arith.constant 256 : index
  %slack = arith.remui %address, %c256 : index
  func.call @show(%offset) : (index) -> ()
  func.call @show(%stride) : (index) -> ()
  func.call @show(%slack) : (index) -> ()

  // CHECK-NEXT: true
  // CHECK-NEXT: false
  %flags = memref.get_global @flags : memref<3xi1>
  %set = memref.load %flags[%c2] : memref<3xi1>
  %clear = memref.load %flags[%c1] : memref<3xi1>

  // CHECK-NEXT: -inf
  // CHECK-NEXT: nan
  // CHECK-NEXT: -0.0
  %odd = memref.get_global @odd : memref<3xf32>
  %infinity = memref.load %odd[%c0] : memref<3xf32>
  %nan = memref.load %odd[%c1] : memref<3xf32>
  %zero = memref.load %odd[%c2] : memref<3xf32>

  // A buffer goes through memory, is written as words, and is read as bytes.
  // CHECK-NEXT: 42
  %c24 = arith.constant 24 : index
  %bytes = memref.alloc(%c24) : memref<?xi8>
  %shelf = memref.get_global @shelf : memref<memref<?xi8>>
  memref.store %bytes, %shelf[] : memref<memref<?xi8>>
  %same = memref.load %shelf[] : memref<memref<?xi8>>
  %words = memref.view %same[%c8][%c2] : memref<?xi8> to memref<?xi64>
  %far = "memref.memory_space_cast"(%words) : (memref<?xi64>) -> memref<?xi64, 1>
  %aligned = memref.assume_alignment %far, 8 : memref<?xi64, 1>
  %pattern = arith.constant 0x2A2A2A2A2A2A2A2A : i64
  memref.store %pattern, %aligned[%c0] : memref<?xi64, 1>
  %byte = memref.load %bytes[%c8] : memref<?xi8>
  %gone = "memref.cast"(%same) : (memref<?xi8>) -> memref<*xi8>
  memref.dealloc %gone : memref<*xi8>
  func.return %set, %clear, %infinity, %nan, %zero, %byte : i1, i1, f32, f32, f32, i8
}
