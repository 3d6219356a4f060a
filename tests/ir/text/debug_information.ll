; Debug information is skipped, as records and as intrinsics.
define i32 @f(i32 %x) !dbg !1 { /* So is this. */
  call void @llvm.dbg.value(metadata i32 %x, metadata !2, metadata !DIExpression()), !dbg !3
  call void @g() #0
    #dbg_value(!DIArgList(i32 %x, i32 1), !2, !DIExpression(DW_OP_LLVM_arg, 0), !3)
  ret i32 %x, !dbg !3
}
declare !dbg !1 void @g()
declare void @llvm.dbg.value(metadata, metadata, metadata)
@v = global i32 0, align 4, !dbg !2

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "f)", flags: DIFlagPrototyped | DIFlagAllCallsDescribed)
!2 = !DILocalVariable(name: "x", arg: 1, scope: !1)
!3 = !DILocation(line: 1, column: 2, scope: !1)
