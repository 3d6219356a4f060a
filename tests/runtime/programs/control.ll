; Exceptions, deoptimization and patching.

define internal void @throw_box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 %value)
  call void @rw_collect()
  call void @rw_throw(ptr addrspace(1) %box)
  unreachable
}

; Its landing pad collects and catches an exception of its own, then resumes the first.
define internal void @clean_up(i64 %value) personality ptr @__gxx_personality_v0 {
  invoke void @throw_box(i64 %value) to label %never unwind label %cleanup
never:
  unreachable
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call void @catch_box(i64 20)
  resume { ptr, i32 } %exception
}

define internal void @catch_box(i64 %value) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  invoke void @throw_box(i64 %value) to label %never unwind label %caught
never:
  unreachable
caught:
  landingpad token catch ptr null
  ret void
}

; case: catch_keeps_roots_and_payload
; out: 1 2
define void @catch_keeps_roots_and_payload() gc "statepoint-example" {
  %kept = call ptr addrspace(1) @box(i64 1)
  call void @catch_box(i64 2)
  call void @rw_collect()
  %payload = call ptr addrspace(1) @rw_catch()
  call void @show(ptr addrspace(1) %kept)
  call void @show(ptr addrspace(1) %payload)
  ret void
}

; case: resume_after_nested_throw
; out: 1 20
define void @resume_after_nested_throw() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  %kept = call ptr addrspace(1) @box(i64 1)
  invoke void @clean_up(i64 10) to label %never unwind label %caught
never:
  unreachable
caught:
  landingpad token catch ptr null
  %payload = call ptr addrspace(1) @rw_catch()
  call void @show(ptr addrspace(1) %kept)
  call void @show(ptr addrspace(1) %payload)
  ret void
}

declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

; case: catch_as_cpp_does
; out: 3
define void @catch_as_cpp_does() personality ptr @__gxx_personality_v0 {
  invoke void @throw_box(i64 3) to label %never unwind label %caught
never:
  unreachable
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  %payload = call ptr addrspace(1) @rw_catch()
  call void @show(ptr addrspace(1) %payload)
  ret void
}

declare i64 @bytes_from_malloc() "gc-leaf-function"

define internal void @throw_many() personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %caught ]
  invoke void @clean_up(i64 %i) to label %done unwind label %caught
caught:
  landingpad { ptr, i32 } catch ptr null
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; case: throws_do_not_leak
; env: ROOTWALK_GC_STRESS=0
; out: 1
define void @throws_do_not_leak() {
entry:
  br label %fill
fill:  ; The history of collections grows too, until it is full.
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  call void @rw_collect()
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 17000
  br i1 %more, label %fill, label %measure
measure:
  call void @throw_many()
  %before = call i64 @bytes_from_malloc()
  call void @throw_many()
  %after = call i64 @bytes_from_malloc()
  %growth = sub i64 %after, %before
  %small = icmp slt i64 %growth, 8000
  %answer = zext i1 %small to i64
  call void @rw_print_i64(i64 %answer)
  ret void
}

; case: deopt_state
; out: -3 10000000000 -128 -8573157248 -158146837657524088683540512768 -128 4602678819172646912
define void @deopt_state() gc "statepoint-example" {
  call void @print_state(i64 -8573157248, i8 128, double 0.5)
  ret void
}

define internal void @print_state(i64 %long, i8 %byte, double %half) gc "statepoint-example" {
  %wide = sext i64 %long to i128
  %huge = shl i128 %wide, 64
  call void @rw_print_deopt_state() [ "deopt"(i32 -3, i64 10000000000, i8 %byte, i64 %long, i128 %huge) ]
  call void @rw_print_deopt_state() "deopt-lowering"="live-in" [ "deopt"(i8 %byte, double %half) ]
  ret void
}

declare i64 @llvm.experimental.deoptimize.i64(...)

define internal i64 @slow_version(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %c, i64 %d, i64 %e, i64 %f) gc "statepoint-example" {
  call void @rw_collect()
  call void @show(ptr addrspace(1) %a)
  call void @show(ptr addrspace(1) %b)
  %cd = add i64 %c, %d
  %ef = mul i64 %e, %f
  %result = sub i64 %cd, %ef
  ret i64 %result
}

; It fills the callee-saved registers with values of its own before it gives up.
define internal i64 @fast_version(i64 %x, i64 %y) gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 1)
  %b = call ptr addrspace(1) @box(i64 2)
  call void @rw_collect()
  %result = call i64 (...) @llvm.experimental.deoptimize.i64(ptr @slow_version)
      [ "deopt"(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %x, i64 %y, i32 -3, i64 5) ]
  ret i64 %result
}

; case: deoptimize_replaces_the_frame
; out: 1 2 1 2 315 330 8 9
define void @deoptimize_replaces_the_frame() gc "statepoint-example" {
  %eight = call ptr addrspace(1) @box(i64 8)
  %nine = call ptr addrspace(1) @box(i64 9)
  %first = call i64 @fast_version(i64 100, i64 200)
  %second = call i64 @fast_version(i64 %first, i64 0)
  call void @rw_print_i64(i64 %first)
  call void @rw_print_i64(i64 %second)
  call void @show(ptr addrspace(1) %eight)
  call void @show(ptr addrspace(1) %nine)
  ret void
}

; case: deoptimize_with_seven_values
; status: 7
; err: in @deoptimize_with_seven_values: __llvm_deoptimize passes on at most 6 deopt values, not 7
define i64 @deoptimize_with_seven_values() gc "statepoint-example" {
  %result = call i64 (...) @llvm.experimental.deoptimize.i64(ptr @slow_version)
      [ "deopt"(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7) ]
  ret i64 %result
}

; case: deopt_state_without_record
; status: 7
; err: the call of rw_print_deopt_state has no stack map record
define void @deopt_state_without_record() {
  call void @rw_print_deopt_state()
  ret void
}

define internal void @sleds() gc "statepoint-example" {
  %kept = call ptr addrspace(1) @box(i64 0)
  call void @rw_collect() "statepoint-id"="100"
  call void @print_twice(i64 1) "statepoint-id"="100" "statepoint-num-patch-bytes"="13"
  call void @print_twice(i64 2) "statepoint-id"="200" "statepoint-num-patch-bytes"="47"
  call void @show(ptr addrspace(1) %kept)
  ret void
}

define internal void @print_twice(i64 %value) gc "statepoint-example" {
  call void @rw_collect()
  call void @rw_print_i64(i64 %value)
  call void @rw_print_i64(i64 %value)
  ret void
}

; case: patch_and_patch_again
; out: 0 1 1 0 1 2 2 0
define void @patch_and_patch_again() gc "statepoint-example" {
  call void @sleds()
  call void @rw_patch_call(i64 100, i64 13, ptr @print_twice)
  call void @sleds()
  call void @rw_patch_call(i64 100, i64 13, ptr @rw_print_i64)
  call void @rw_patch_call(i64 200, i64 47, ptr @print_twice)
  call void @sleds()
  ret void
}

; case: patch_beyond_the_sled
; status: 7
; err: in @patch_beyond_the_sled: rw_patch_call: no statepoint with id 100 has a sled of 20 bytes
define void @patch_beyond_the_sled() {
  call void @rw_patch_call(i64 100, i64 20, ptr @print_twice)
  ret void
}

; case: patch_too_short
; status: 7
; err: a call needs a sled of 13 bytes, not 5
define void @patch_too_short() {
  call void @rw_patch_call(i64 100, i64 5, ptr @print_twice)
  ret void
}
