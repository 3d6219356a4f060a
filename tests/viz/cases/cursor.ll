; show: --stage=ir
; show: --stage=liveness
; show: --stage=bases
; show: --stage=rewritten
; show: --stage=dag --block=join
; show: --stage=selected --block=join
; show: --stage=slots
; show: --stage=relocations
; show: --stage=relocations --gc-registers=4
; show: --stage=machine
; show: --stage=intervals
; show: --stage=frame
; show: --stage=stackmap
; show: --stage=asm
; A derived pointer with two possible bases, live across two safepoints.
declare void @collect()
declare void @leaf() "gc-leaf-function"

define i64 @read(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %which) gc "statepoint-example" {
entry:
  %in.a = getelementptr i8, ptr addrspace(1) %a, i64 8
  br i1 %which, label %join, label %other

other:
  call void @leaf()
  br label %join

join:
  %cursor = phi ptr addrspace(1) [ %in.a, %entry ], [ %b, %other ]
  call void @collect()
  call void @collect() [ "deopt"(i32 7) ]
  %value = load i64, ptr addrspace(1) %cursor
  %scaled = mul i64 %value, 4
  ret i64 %scaled
}
