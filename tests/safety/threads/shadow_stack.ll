define void @f() gc "shadow-stack" {
  ret void
}
