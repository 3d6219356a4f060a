#include "ir/constant.h"

#include <bit>
#include <tuple>

namespace rootwalk::ir {
namespace {

auto identity(const Constant& constant) {
  return std::tie(constant.kind, constant.type, constant.low, constant.high, constant.global,
                  constant.relative_to);
}

std::uint64_t hash(const Constant& constant) {
  std::uint64_t hash = static_cast<std::uint64_t>(constant.kind) << 32 | constant.type.index;
  const std::uint64_t globals =
      std::uint64_t{constant.global.index} << 32 | constant.relative_to.index;
  for (const std::uint64_t word : {constant.low, constant.high, globals}) {
    hash = (hash * 0x9E3779B97F4A7C15 ^ word) * 0xFF51AFD7ED558CCD;
    hash ^= hash >> 32;
  }
  return hash;
}

}  // namespace

ValueId Constants::add(const Constant& constant) {
  constants_.push_back(constant);
  return ValueId{(size() - 1) | ValueId::constant_bit};
}

ValueId& Constants::bucket_of(const Constant& constant) {
  for (std::uint64_t at = hash(constant);; ++at) {
    ValueId& bucket = buckets_[at & (buckets_.size() - 1)];
    if (!bucket || identity((*this)[bucket]) == identity(constant)) return bucket;
  }
}

ValueId Constants::intern(const Constant& constant) {
  if (2 * constants_.size() >= buckets_.size()) {
    std::vector<ValueId> old(std::bit_ceil(2 * constants_.size() + 256));
    old.swap(buckets_);
    for (const ValueId id : old) {
      if (id) bucket_of((*this)[id]) = id;
    }
  }
  ValueId& bucket = bucket_of(constant);
  if (!bucket) bucket = add(constant);
  return bucket;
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
