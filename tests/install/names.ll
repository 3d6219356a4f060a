; Names for completions.txt.
define void @first(ptr %object) {
start:
  ret void
}

define void @second(ptr %other) {
only:
  ret void
}

define void @"third; $(echo)"() {
  ret void
}
