; `eh.typeid.for` gives the number that a landing pad gets, though it asks in another order than the
; clauses have, and about a type that no clause names.
declare void @rw_print_i64(i64)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
@_ZTId = external constant ptr

define void @catch(ptr %type) personality ptr @__gxx_personality_v0 {
  %exception = call ptr @__cxa_allocate_exception(i64 8)
  invoke void @__cxa_throw(ptr %exception, ptr %type, ptr null) to label %never unwind label %pad
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr @_ZTIl catch ptr null
  %selector = extractvalue { ptr, i32 } %caught, 1
  %double = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTId)
  %long = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
  %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is_double = icmp eq i32 %selector, %double
  %is_long = icmp eq i32 %selector, %long
  %is_int = icmp eq i32 %selector, %int
  %a = select i1 %is_double, i64 -1, i64 0
  %b = select i1 %is_long, i64 8, i64 %a
  %c = select i1 %is_int, i64 4, i64 %b
  call void @rw_print_i64(i64 %c)
  %object = extractvalue { ptr, i32 } %caught, 0
  call ptr @__cxa_begin_catch(ptr %object)
  call void @__cxa_end_catch()
  ret void
}

define i32 @main() {
  call void @catch(ptr @_ZTIi)
  call void @catch(ptr @_ZTIl)
  call void @catch(ptr @_ZTId)
  ret i32 0
}
