; @down only calls itself, so it never collects.
define void @down(i64 %n) gc "statepoint-example" {
  %at.bottom = icmp eq i64 %n, 0
  br i1 %at.bottom, label %done, label %again
again:
  %less = sub i64 %n, 1
  call void @down(i64 %less)
  br label %done
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @down(i64 3)
  call void @show(ptr addrspace(1) %a)
  ret i32 0
}
