#include "runtime/system.h"

#include "runtime/memory.h"
#include "runtime/platform.h"

namespace rootwalk::runtime {

constinit SimulatedSystem* simulated_system = nullptr;

bool is_simulated() { return simulated_system != nullptr; }

void use_simulator(SimulatedSystem& simulator) { simulated_system = &simulator; }

System& the_system() {
#ifdef ROOTWALK_CAN_RUN
  if (!is_simulated()) return linux_system();
#endif
  return *simulated_system;
}

void* translate(Address address, std::uint64_t bytes) {
  return simulated_system->translate(address, bytes);
}

Address translate_back(const void* byte) { return simulated_system->translate_back(byte); }

}  // namespace rootwalk::runtime
