; show: --stage=ir
; show: --stage=liveness
; show: --stage=bases
; show: --stage=rewritten
; show: --stage=dag --block=loop
; show: --stage=frame
; show: --stage=stackmap
; show: --stage=asm --block=loop
; explain: --value=p
; explain: --value=%5

; As clang writes it at -O0. The first root is made for `array`, but only `kept` still holds it.

declare void @rw_collect()

define i8 @scan(ptr addrspace(1) %0) gc "statepoint-example" !dbg !4 {
entry:
  %1 = alloca ptr addrspace(1)
  %2 = alloca ptr addrspace(1)
  %3 = alloca ptr addrspace(1)
  store ptr addrspace(1) %0, ptr %1
    #dbg_declare(ptr %1, !10, !DIExpression(), !20)
    #dbg_declare(ptr %2, !11, !DIExpression(), !21)
    #dbg_declare(ptr %3, !12, !DIExpression(), !21)
  %4 = load ptr addrspace(1), ptr %1, !dbg !21
  store ptr addrspace(1) %4, ptr %2, !dbg !21
  store ptr addrspace(1) %4, ptr %3, !dbg !21
  store ptr addrspace(1) null, ptr %1, !dbg !22
  br label %loop, !dbg !22

loop:
  call void @rw_collect(), !dbg !23
  %5 = load ptr addrspace(1), ptr %3, !dbg !24
  %6 = getelementptr i8, ptr addrspace(1) %5, i64 1, !dbg !24
  store ptr addrspace(1) %6, ptr %3, !dbg !24
  %7 = load i8, ptr addrspace(1) %6, !dbg !24
  %8 = icmp ne i8 %7, 0, !dbg !24
  br i1 %8, label %loop, label %done, !dbg !24

done:
  %9 = load ptr addrspace(1), ptr %2, !dbg !25
  %10 = load i8, ptr addrspace(1) %9, !dbg !25
  ret i8 %10, !dbg !25
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "scan.c", directory: "/nowhere", source: "char scan(String array) {\0A  String kept = array, p = array;\0A  array = 0;\0A  do rw_collect();\0A  while (*++p);\0A  return *kept;\0A}\0A")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!4 = distinct !DISubprogram(name: "scan", scope: !1, file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!10 = !DILocalVariable(name: "array", arg: 1, scope: !4, file: !1, line: 1, type: !3)
!11 = !DILocalVariable(name: "kept", scope: !4, file: !1, line: 2, type: !3)
!12 = !DILocalVariable(name: "p", scope: !4, file: !1, line: 2, type: !3)
!20 = !DILocation(line: 1, column: 18, scope: !4)
!21 = !DILocation(line: 2, column: 10, scope: !4)
!22 = !DILocation(line: 3, column: 9, scope: !4)
!23 = !DILocation(line: 4, column: 6, scope: !4)
!24 = !DILocation(line: 5, column: 11, scope: !4)
!25 = !DILocation(line: 6, column: 10, scope: !4)
