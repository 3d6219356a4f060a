rootwalk_library(pipeline rootwalk_ir rootwalk_runtime rootwalk_passes rootwalk_isel
  rootwalk_regalloc rootwalk_emit rootwalk_x64 rootwalk_verify ${CMAKE_DL_LIBS})
