; RUN: opt-tool %s -t llvm | filecheck %s
; RUN: opt-tool %s | opt-tool -t llvm | filecheck %s
; RUN: opt-tool %s --run --jit-opt 0 | filecheck %s --check-prefix OUT
; RUN: opt-tool %s -p hoopl-optimize --run | filecheck %s --check-prefix OUT

; What bears on meaning comes back out, also by way of MLIR's text.
%pair = type <{ i8, i32 }>
%"odd name" = type { ptr, [2 x float] }

@format = private constant [16 x i8] c"%ld %ld %ld %g\0A\00"
@packed = internal global %pair <{ i8 1, i32 -2 }>, align 4
@linked = hidden global %"odd name" { ptr getelementptr (i8, ptr @packed, i64 1), [2 x float] [float 0x7FF4000000000000, float -0.0] }, section "table"
@distance = global i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @packed, i64 5) to i64), i64 ptrtoint (ptr @packed to i64))
@counter = internal thread_local global i32 5
@other_name = alias i32, ptr @packed
; CHECK: @packed = internal global <{i8, i32}> <{i8 1, i32 -2}>, align 4
; CHECK: @linked = hidden global {{.*}} getelementptr (i8, ptr @packed, i64 1), {{.*}}0x7FF4000000000000{{.*}}, section "table"
; CHECK: @counter = internal thread_local global i32 5
; CHECK: @other_name = alias i32, ptr @packed

declare i32 @printf(ptr nonnull, ...)

define internal fastcc signext i8 @narrow(ptr byval(%pair) align 8 %copy, i16 zeroext %x) noinline {
  store i8 9, ptr %copy
  %low = trunc nuw i16 %x to i8
  ret i8 %low
}
; CHECK: define internal fastcc signext i8 @narrow(ptr byval(<{i8, i32}>) align(8) %v0, i16 zeroext %v1) {{.*}}noinline
; CHECK: trunc nuw

define i64 @atomics(ptr %p) {
  store atomic volatile i64 3, ptr %p syncscope("singlethread") release, align 8
  %old = atomicrmw volatile umax ptr %p, i64 7 monotonic, align 8
  %swap = cmpxchg ptr %p, i64 7, i64 %old seq_cst acquire, align 8
  fence syncscope("singlethread") acq_rel
  %now = load atomic volatile i64, ptr %p acquire, align 8
  %was = extractvalue { i64, i1 } %swap, 0
  %sum = add nuw nsw i64 %now, %was
  ret i64 %sum
}
; CHECK:      store atomic volatile i64 3, ptr %v0 syncscope("singlethread") release, align 8
; CHECK-NEXT: atomicrmw volatile umax ptr %v0, i64 7 monotonic, align 8
; CHECK-NEXT: cmpxchg ptr %v0, i64 7, i64 %{{.*}} seq_cst acquire, align 8
; CHECK-NEXT: fence syncscope("singlethread") acq_rel
; CHECK-NEXT: load atomic volatile i64, ptr %v0 acquire, align 8
; CHECK:      add nsw nuw

define double @lanes(ptr %p, double %x) {
  %one = insertelement <2 x double> poison, double %x, i32 0
  %both = shufflevector <2 x double> %one, <2 x double> poison, <2 x i32> zeroinitializer
  %less = fcmp nnan olt <2 x double> %both, <double 1.0, double 4.0>
  %chosen = select <2 x i1> %less, <2 x double> splat (double 0.5), <2 x double> %both
  %places = getelementptr i8, ptr %p, <2 x i64> <i64 0, i64 3>
  %numbers = ptrtoint <2 x ptr> %places to <2 x i64>
  %second = extractelement <2 x i64> %numbers, i32 1
  %first = ptrtoint ptr %p to i64
  %step = sub i64 %second, %first
  %is_after = icmp samesign ugt i64 %step, 0
  %frozen = freeze i1 %is_after
  %wide = uitofp nneg i64 %step to x86_fp80
  %half = fmul x86_fp80 %wide, 0xK3FFE8000000000000000
  %start = fptrunc x86_fp80 %half to double
  %sum = call reassoc double @llvm.vector.reduce.fadd.v2f64(double %start, <2 x double> %chosen)
  %result = select i1 %frozen, double %sum, double 0.0
  ret double %result
}
; CHECK: fcmp nnan olt <2 x double>
; CHECK: icmp samesign ugt
; CHECK: uitofp nneg
; CHECK: fmul x86_fp80 %{{.*}}, 0xK3FFE8000000000000000
; CHECK: call reassoc double @llvm.vector.reduce.fadd.v2f64

; The block that uses %late comes before the one that defines it, and two cases share a target.
define i64 @order(i32 %n) {
  br label %"de fine"
use:
  %value = phi i64 [ %late, %"de fine" ], [ %late, %"de fine" ], [ 0, %other ]
  %total = add i64 %value, %late
  ret i64 %total
"de fine":
  %late = sext i32 %n to i64
  switch i32 %n, label %other [ i32 5, label %use  i32 -1, label %use ]
other:
  br label %use
}

define i32 @main() {
  %cell = alloca i64
  %a = call i64 @atomics(ptr %cell)
  %low = call fastcc signext i8 @narrow(ptr byval(%pair) align 8 @packed, i16 zeroext 100)
  %unchanged = load i8, ptr @other_name
  %both = add i8 %low, %unchanged
  %b = sext i8 %both to i64
  %own = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  %n = load i32, ptr %own
  %ordered = call i64 @order(i32 %n)
  %distance = load i64, ptr @distance
  %c = mul i64 %ordered, %distance
  %d = call double @lanes(ptr %cell, double 2.0)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, double %d)
  ret i32 0
}
; CHECK: call fastcc signext i8 @narrow(ptr byval(<{i8, i32}>) align(8) @packed, i16 zeroext 100)
; OUT: 10 101 50 4
