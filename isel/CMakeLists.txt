rootwalk_library(isel rootwalk_ir)
