// RUN: opt-tool %s --split-input-file --verify-diagnostics | filecheck %s
// All but the last two of these pass xDSL's own verifier.

func.func @f() -> i64 {
  // CHECK: verifier.mlir:6:3: error: 'arith.addi' uses %late, whose definition does not dominate it
  %early = arith.addi %late, %late : i64
  %late = arith.constant 1 : i64
  func.return %early : i64
}

// -----
func.func @f(%c: i1) -> i64 {
  cf.cond_br %c, ^left, ^join
^left:
  %x = arith.constant 1 : i64
  cf.br ^join
^join:
  // CHECK: error: 'func.return' uses %x, whose definition does not dominate it
  func.return %x : i64
}

// -----
func.func @f(%c: i1) {
  // CHECK: error: 'cf.br': an edge passes (i1), but ^next takes (i64)
  cf.br ^next(%c : i1)
^next(%x: i64):
  func.return
}

// -----
llvm.func @f(%c: i1) {
  // CHECK: error: 'llvm.cond_br': an edge passes (), but ^next takes (i1)
  llvm.cond_br %c, ^next(%c : i1), ^next
^next(%x: i1):
  llvm.return
}

// -----
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
^entry:
  // CHECK: error: 'cf.br' branches to the entry block
  cf.br ^entry
}) : () -> ()

// -----
llvm.func @f(%c: i1) -> i64 {
  // CHECK: error: 'llvm.return': it returns (i1), but the function's type says (i64)
  llvm.return %c : i1
}

// -----
llvm.func @f() -> !llvm.ptr {
  // CHECK: error: 'llvm.mlir.addressof' names @missing, which is not in this module
  %p = llvm.mlir.addressof @missing : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// -----
func.func @f() {
  // CHECK: error: 'func.call' calls @missing, which is not a function in this module
  func.call @missing() : () -> ()
  func.return
}

// -----
func.func @f(%a: i64, %b: i32) {
  %0 = "arith.addi"(%a, %a) : (i64, i64) -> i64
  // CHECK: error: 'arith.addi' does not verify
  %1 = "arith.addi"(%a, %b) : (i64, i32) -> i64
  func.return
}
