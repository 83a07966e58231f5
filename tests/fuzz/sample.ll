%pair = type { i32, double }
@text = private constant [4 x i8] c"%d\0A\00"
@state = global %pair { i32 1, double 2.0 }

declare i32 @printf(ptr, ...)

define i32 @main(i32 %count) {
entry:
  %cell = alloca [4 x i32], align 16
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr inbounds [4 x i32], ptr %cell, i32 0, i32 %i
  store i32 %i, ptr %place
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  %value = load i32, ptr @state
  %wide = sitofp i32 %value to double
  %shown = call i32 (ptr, ...) @printf(ptr @text, i32 %value, double %wide)
  switch i32 %count, label %out [ i32 1, label %out ]
out:
  ret i32 %shown
}
