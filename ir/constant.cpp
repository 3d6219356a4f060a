#include "ir/constant.h"

namespace rootwalk::ir {
namespace {

std::uint64_t hash_of(const Constant& constant) {
  const std::uint64_t hash = mix(mix(0, constant.type.index), constant.low);
  return mix(mix(mix(hash, constant.high), constant.global.index), constant.relative_to.index);
}

}  // namespace

ValueId Constants::add(const Constant& constant) {
  constants_.push_back(constant);
  return ValueId{(size() - 1) | ValueId::constant_bit};
}

ValueId Constants::intern(const Constant& constant) {
  const std::uint32_t place = index_.find_or_add(
      hash_of(constant), size(), [&](std::uint32_t at) { return constants_[at] == constant; });
  return place == size() ? add(constant) : ValueId{place | ValueId::constant_bit};
}

ValueId Constants::aggregate(TypeId type, std::span<const ValueId> elements) {
  return add({.kind = ConstantKind::Aggregate, .type = type, .contents = elements_.add(elements)});
}

ValueId Constants::string(TypeId type, std::string_view bytes) {
  const Range range{static_cast<std::uint32_t>(bytes_.size()),
                    static_cast<std::uint32_t>(bytes.size())};
  bytes_ += bytes;
  return add({.kind = ConstantKind::Bytes, .type = type, .contents = range});
}

}  // namespace rootwalk::ir
