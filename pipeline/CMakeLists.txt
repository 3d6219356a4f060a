rootwalk_library(pipeline rootwalk_ir rootwalk_runtime rootwalk_passes rootwalk_isel
  rootwalk_regalloc rootwalk_emit rootwalk_x64 rootwalk_ptx rootwalk_verify rootwalk_simulator
  ${CMAKE_DL_LIBS})
