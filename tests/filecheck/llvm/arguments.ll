; RUN: %exits 3 opt-tool %s -p hoopl-optimize --run --args 'one,two words' | filecheck %s
; RUN: opt-tool %s -p hoopl-const-prop | filecheck %s --check-prefix MLIR

; Older IR, with typed pointers. It prints its arguments, and returns their count.
declare i32 @puts(i8*)

define i32 @main(i32 %argc, i8** %argv) {
entry:
  br label %head
head:
  %at = phi i8** [ %argv, %entry ], [ %next, %body ]
  %word = load i8*, i8** %at
  %is_end = icmp eq i8* %word, null
  br i1 %is_end, label %done, label %body
body:
  call i32 @puts(i8* %word)
  %next = getelementptr i8*, i8** %at, i64 1
  br label %head
done:
  ret i32 %argc
}
; CHECK:      arguments.ll
; CHECK-NEXT: one
; CHECK-NEXT: two words

; MLIR:      llvm.br ^head(%argv : !llvm.ptr)
; MLIR-NEXT: ^head(%at: !llvm.ptr):
