; RUN: opt-tool %s -p hoopl-check-null -o /dev/null 2>&1 | filecheck %s
; RUN: opt-tool %s -p hoopl-check-null --run 2>/dev/null

declare ptr @malloc(i64)

define i32 @first(ptr %p) !dbg !3 {
  %x = load i32, ptr %p, !dbg !4
  ret i32 %x
}

define i32 @main() !dbg !5 {
  %tested = call ptr @malloc(i64 4), !dbg !6
  %untested = call ptr @malloc(i64 4), !dbg !6
  %is_null = icmp eq ptr %tested, null
  br i1 %is_null, label %out, label %use
use:
  store i32 0, ptr %tested, !dbg !6
  %x = call i32 @first(ptr %untested), !dbg !7
  store i32 %x, ptr %untested, !dbg !6
  br label %out
out:
  ret i32 0
}
; CHECK-NOT: list.c:{{[26]}}:
; CHECK:     list.c:9:12: warning: a pointer that may be null is argument 1 of first, which must not be null
; CHECK-NOT: list.c:{{[26]}}:

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "list.c", directory: "/somewhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "first", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 3, scope: !3)
!5 = distinct !DISubprogram(name: "main", file: !1, line: 5, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 6, column: 3, scope: !5)
!7 = !DILocation(line: 9, column: 12, scope: !5)
