rootwalk_library(ptx rootwalk_isel)
