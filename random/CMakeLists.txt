rootwalk_library(random fmt::fmt)
