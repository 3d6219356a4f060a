#include "isel/steps/relocation_record.h"

namespace rootwalk::steps {

RecordKind choose_relocation_record(const RelocatedValue& value) {
  if (value.is_fixed) return RecordKind::NoRelocation;
  if (!value.is_in_register) return RecordKind::SpillSlot;
  return value.is_read_in_same_block ? RecordKind::NodeResult : RecordKind::VirtualRegister;
}

}  // namespace rootwalk::steps
