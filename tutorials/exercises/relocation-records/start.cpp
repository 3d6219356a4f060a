// relocation-records (chapter 11). An optional warm-up for register-roots, of a few lines. After a
// statepoint, where does a gc.relocate find its value? Choose the most direct record that is right.
// Read include/isel/steps/relocation_record.h first.
#include "isel/steps/relocation_record.h"

namespace rootwalk::steps {

RecordKind choose_relocation_record(const RelocatedValue& value) {
  return RecordKind::NoRelocation;
}

}  // namespace rootwalk::steps
