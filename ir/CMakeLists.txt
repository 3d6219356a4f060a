rootwalk_library(ir fmt::fmt)
