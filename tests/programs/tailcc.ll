; Guaranteed tail calls with more and with fewer stack arguments than their callers have, while
; collections and an exception look for the frame that made the first call.
; llc-22: a `musttail` call with fewer stack arguments leaves the rest on the stack
declare void @rw_print_i64(i64) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_throw(ptr addrspace(1))
declare ptr addrspace(1) @rw_catch(ptr) "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)

%block = type [12 x i64]

define internal ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define internal void @show(ptr addrspace(1) %box) "gc-leaf-function" {
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret void
}

; A million steps would overflow the stack if each left a frame.
define tailcc i64 @few(i64 %n, ptr addrspace(1) %sum) gc "statepoint-example" {
  %next = sub i64 %n, 1
  %result = tail call tailcc i64 @many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 %next,
                                       ptr addrspace(1) %sum, double 0.5, i64 11)
  ret i64 %result
}

define tailcc i64 @many(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %n,
                        ptr addrspace(1) %sum, double %h, i64 %i) gc "statepoint-example" {
  %old = load i64, ptr addrspace(1) %sum
  %step = sub i64 %i, %g
  %new = add i64 %old, %step
  store i64 %new, ptr addrspace(1) %sum
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %again
again:
  %result = musttail call tailcc i64 @few(i64 %n, ptr addrspace(1) %sum)
  ret i64 %result
done:
  call void @rw_collect()
  %total = load i64, ptr addrspace(1) %sum
  ret i64 %total
}

; The arguments change places, on a stack that shrinks.
define tailcc i64 @shuffle(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h,
                           ptr addrspace(1) %sum, i64 %j, i64 %k, i64 %l, i64 %m)
    gc "statepoint-example" {
  call void @rw_collect()
  %result = tail call tailcc i64 @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %m, i64 0,
                                       ptr addrspace(1) %sum, double 0.0, i64 %g)
  ret i64 %result
}

define tailcc void @copy_and_throw(i64 %value) gc "statepoint-example" {
  %local = alloca %block, align 64
  %last = getelementptr %block, ptr %local, i64 0, i64 11
  store i64 %value, ptr %last
  musttail call tailcc void @throw_last([6 x i64] zeroinitializer, ptr byval(%block) %local)
  ret void
}

define tailcc void @throw_last([6 x i64] %unused, ptr byval(%block) %copy) gc "statepoint-example" {
  %last = getelementptr %block, ptr %copy, i64 0, i64 11
  %value = load i64, ptr %last
  %payload = call ptr addrspace(1) @box(i64 %value)
  call void @rw_throw(ptr addrspace(1) %payload)
  unreachable
}

define i32 @main() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  %kept = call ptr addrspace(1) @box(i64 42)
  %sum = call ptr addrspace(1) @box(i64 0)
  %first = call tailcc i64 @few(i64 1000000, ptr addrspace(1) %sum)
  call void @rw_print_i64(i64 %first)
  %second = call tailcc i64 @shuffle(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 100, i64 0,
                                     ptr addrspace(1) %sum, i64 0, i64 0, i64 0, i64 1)
  call void @rw_print_i64(i64 %second)
  call void @show(ptr addrspace(1) %kept)
  invoke tailcc void @copy_and_throw(i64 7) to label %returned unwind label %caught
returned:
  ret i32 1
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  %payload = call ptr addrspace(1) @rw_catch(ptr %exception)
  call void @rw_collect()
  call void @show(ptr addrspace(1) %payload)
  call void @show(ptr addrspace(1) %kept)
  ret i32 0
}
