rootwalk_library(emit rootwalk_ir)

# Only a machine that can run the code has a use for the loader: see runtime/platform.h.
if(NOT ROOTWALK_CAN_RUN)
  get_target_property(sources rootwalk_emit SOURCES)
  list(FILTER sources EXCLUDE REGEX "/loader\\.cpp$")
  set_property(TARGET rootwalk_emit PROPERTY SOURCES ${sources})
endif()
