; The first three can be reached from another module. The last two are safe.

@table = global { i64, [1 x ptr] } { i64 1, [1 x ptr] [ptr @in_table] }

define coldcc void @exported() { ret void }
define internal coldcc void @in_table() { ret void }
define private coldcc void @passed() { ret void }
define internal coldcc void @only_called() { ret void }
declare coldcc void @theirs(ptr)

define void @caller() {
  call coldcc void @only_called()
  call coldcc void @theirs(ptr @passed)
  ret void
}
