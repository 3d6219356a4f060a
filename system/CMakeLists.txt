find_package(Threads REQUIRED)
rootwalk_library(system rootwalk_ir Threads::Threads)
rootwalk_optimize_less(system)
