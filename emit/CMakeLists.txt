rootwalk_library(emit rootwalk_ir)
