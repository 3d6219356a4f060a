# Of the runtime, it uses only the stack map format.
rootwalk_library(verify rootwalk_ir rootwalk_runtime rootwalk_x64_description)
