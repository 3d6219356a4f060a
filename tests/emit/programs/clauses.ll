; C++ exceptions reach the pad whose clauses name their type, through cleanups and filters.
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
declare void @rw_print_i64(i64)

define internal void @throw(ptr %type) {
  %exception = call ptr @__cxa_allocate_exception(i64 8)
  call void @__cxa_throw(ptr %exception, ptr %type, ptr null)
  unreachable
}

define internal void @caught({ ptr, i32 } %pad, i64 %label) {
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @rw_print_i64(i64 %label)
  call void @__cxa_end_catch()
  ret void
}

; Catches a long, and cleans up after anything else.
define internal void @inner(ptr %type) personality ptr @__gxx_personality_v0 {
  invoke void @throw(ptr %type) to label %done unwind label %landing
landing:
  %pad = landingpad { ptr, i32 } cleanup catch ptr @_ZTIl
  %selector = extractvalue { ptr, i32 } %pad, 1
  %is_cleanup = icmp eq i32 %selector, 0
  br i1 %is_cleanup, label %cleanup, label %catch
cleanup:
  call void @rw_print_i64(i64 1)
  resume { ptr, i32 } %pad
catch:
  call void @caught({ ptr, i32 } %pad, i64 2)
  br label %done
done:
  ret void
}

; Lets an int through, and stops anything else.
define internal void @filtered(ptr %type) personality ptr @__gxx_personality_v0 {
  invoke void @throw(ptr %type) to label %done unwind label %landing
landing:
  %pad = landingpad { ptr, i32 } filter [1 x ptr] [ptr @_ZTIi]
  call void @caught({ ptr, i32 } %pad, i64 3)
  br label %done
done:
  ret void
}

define internal void @outer(ptr %callee, ptr %type) personality ptr @__gxx_personality_v0 {
  invoke void %callee(ptr %type) to label %done unwind label %landing
landing:
  %pad = landingpad { ptr, i32 } catch ptr @_ZTIl catch ptr null
  call void @caught({ ptr, i32 } %pad, i64 4)
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @outer(ptr @inner, ptr @_ZTIi)
  call void @outer(ptr @inner, ptr @_ZTIl)
  call void @outer(ptr @filtered, ptr @_ZTIl)
  call void @outer(ptr @filtered, ptr @_ZTIi)
  ret i32 0
}
