; With a shadow stack a reference is a plain pointer.
; ways: 2
declare ptr @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare i32 @atoi(ptr)
declare void @llvm.gcroot(ptr, ptr)
declare void @llvm.gcwrite(ptr, ptr, ptr)

define i32 @main(i32 %count, ptr %arguments) gc "shadow-stack" {
entry:
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %argument = getelementptr ptr, ptr %arguments, i64 1
  %text = load ptr, ptr %argument
  %way = call i32 @atoi(ptr %text)
  %made = call ptr @rw_alloc(i64 1, i64 0)
  store ptr %made, ptr %root
  call void @rw_collect()
  %young = call ptr @rw_alloc(i64 0, i64 8)
  store i64 42, ptr %young
  %old = load ptr, ptr %root
  %is_plain = icmp eq i32 %way, 0
  br i1 %is_plain, label %plain, label %intrinsic
plain:
  store ptr %young, ptr %old
  br label %done
intrinsic:
  call void @llvm.gcwrite(ptr %young, ptr %old, ptr %old)
  br label %done
done:
  call ptr @rw_alloc(i64 0, i64 8)
  %moved = load ptr, ptr %root
  %box = load ptr, ptr %moved
  %value = load i64, ptr %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
