rootwalk_library(passes rootwalk_ir)
