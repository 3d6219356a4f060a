#include "runtime/steps/decode_stack_map.h"

#include <cstring>
#include <stdexcept>
#include <string>

namespace rootwalk::steps {
namespace {

using stack_map::LocationKind;
using std::int32_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

// Reads fields one after another, checking that each is there and noting what it meant.
class FieldReader {
 public:
  FieldReader(std::span<const uint8_t> bytes, std::vector<StackMapField>* fields)
      : bytes_(bytes), fields_(fields) {}

  bool at_end() const { return next_ == bytes_.size(); }
  void next_table() { ++field_.table; }

  void begin(StackMapPart part, std::size_t index) {
    field_.part = part;
    field_.index = index;
  }

  template <typename Integer>
  Integer read(std::string_view name, std::size_t size = sizeof(Integer)) {
    field_.offset = next_;
    if (size > bytes_.size() - next_) reject("it is truncated in \"" + std::string(name) + '"');
    Integer value = 0;
    std::memcpy(&value, &bytes_[next_], size);
    next_ += size;

    field_.size = size;
    field_.name = name;
    field_.value = static_cast<std::int64_t>(value);
    if (fields_) fields_->push_back(field_);
    return value;
  }

  void pad_to_eight() {
    if (next_ % 8 != 0) read<uint64_t>("padding", 8 - next_ % 8);
  }

  [[noreturn]] void reject(const std::string& why) const {
    throw std::runtime_error("bad stack map at byte " + std::to_string(field_.offset) + ": " + why);
  }

 private:
  std::span<const uint8_t> bytes_;
  std::vector<StackMapField>* fields_;
  std::size_t next_ = 0;
  StackMapField field_;
};

void decode_function(FieldReader& in, stack_map::Table& table) {
  in.begin(StackMapPart::Function, table.functions.size());
  stack_map::Function& function = table.functions.emplace_back();
  function.address = in.read<uint64_t>("address");
  function.stack_size = in.read<uint64_t>("stack size");
  function.record_count = in.read<uint64_t>("record count");
}

bool is_known(LocationKind kind) {
  switch (kind) {
    case LocationKind::Register:
    case LocationKind::Direct:
    case LocationKind::Indirect:
    case LocationKind::Constant:
    case LocationKind::ConstantIndex: return true;
  }
  return false;
}

void decode_location(FieldReader& in, stack_map::Table& table) {
  in.begin(StackMapPart::Location, table.locations.size());
  stack_map::Location& location = table.locations.emplace_back();
  const auto kind = in.read<uint8_t>("kind");
  location.kind = static_cast<LocationKind>(kind);
  if (!is_known(location.kind)) in.reject("there is no location kind " + std::to_string(kind));
  in.read<uint8_t>("reserved");
  location.size = in.read<uint16_t>("size");
  location.dwarf_register = in.read<uint16_t>("register");
  in.read<uint16_t>("reserved");
  location.offset = in.read<int32_t>("offset or value");
  if (location.kind == LocationKind::ConstantIndex &&
      static_cast<uint32_t>(location.offset) >= table.constants.size()) {
    in.reject("there is no constant " + std::to_string(location.offset));
  }
}

void decode_record(FieldReader& in, stack_map::Table& table) {
  const std::size_t index = table.records.size();
  in.begin(StackMapPart::Record, index);
  stack_map::Record& record = table.records.emplace_back();
  record.id = in.read<uint64_t>("id");
  record.return_offset = in.read<uint32_t>("return offset");
  in.read<uint16_t>("reserved");
  record.first_location = table.locations.size();
  record.location_count = in.read<uint16_t>("location count");
  for (uint32_t i = 0; i < record.location_count; ++i) decode_location(in, table);

  // Only patchpoints have live-out registers, and a collector has no use for them.
  in.begin(StackMapPart::RecordTail, index);
  in.pad_to_eight();
  in.read<uint16_t>("reserved");
  const auto live_outs = in.read<uint16_t>("live-out count");
  for (uint32_t i = 0; i < live_outs; ++i) {
    in.read<uint16_t>("live-out register");
    in.read<uint8_t>("reserved");
    in.read<uint8_t>("live-out size");
  }
  in.pad_to_eight();
}

stack_map::Table decode_table(FieldReader& in) {
  in.begin(StackMapPart::Header, 0);
  const auto version = in.read<uint8_t>("version");
  if (version != stack_map::version) {
    in.reject("its version is " + std::to_string(version) + ", and only 3 is supported");
  }
  in.read<uint8_t>("reserved");
  in.read<uint16_t>("reserved");
  const auto functions = in.read<uint32_t>("function count");
  const auto constants = in.read<uint32_t>("constant count");
  const auto records = in.read<uint32_t>("record count");

  stack_map::Table table;
  uint64_t unclaimed = records;
  for (uint32_t i = 0; i < functions; ++i) {
    decode_function(in, table);
    const uint64_t claimed = table.functions.back().record_count;
    if (claimed > unclaimed) in.reject("its functions claim more records than it has");
    unclaimed -= claimed;
  }
  if (unclaimed != 0) in.reject("some of its records belong to no function");

  for (uint32_t i = 0; i < constants; ++i) {
    in.begin(StackMapPart::Constant, i);
    table.constants.push_back(in.read<uint64_t>("constant"));
  }
  for (uint32_t i = 0; i < records; ++i) decode_record(in, table);
  return table;
}

}  // namespace

std::vector<stack_map::Table> decode_stack_map(std::span<const uint8_t> section,
                                               std::vector<StackMapField>* fields) {
  // The linker puts the tables of all the object files end to end.
  std::vector<stack_map::Table> tables;
  for (FieldReader in(section, fields); !in.at_end(); in.next_table()) {
    tables.push_back(decode_table(in));
  }
  return tables;
}

}  // namespace rootwalk::steps
