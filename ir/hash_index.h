// A hash table of indices into someone else's array.
//
// It *interns* things: the owner keeps one copy of each distinct type, constant or DAG node, and
// asks here whether it has the next one already. Equal things then have equal ids.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace rootwalk {

// Adds one more word to a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

class HashIndex {
 public:
  // The index of an entry with this hash that `matches`; or else `fresh`, which is then entered.
  template <class Matches>
  std::uint32_t find_or_add(std::uint64_t full_hash, std::uint32_t fresh, Matches matches) {
    if (2 * count_ >= buckets_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    for (std::size_t at = hash;; ++at) {
      Bucket& bucket = buckets_[at & (buckets_.size() - 1)];
      if (bucket.generation != generation_) {
        bucket = {generation_, hash, fresh};
        ++count_;
        return fresh;
      }
      if (bucket.hash == hash && matches(bucket.index)) return bucket.index;
    }
  }

  // Takes constant time.
  void clear() {
    ++generation_;
    count_ = 0;
  }

 private:
  struct Bucket {
    std::uint32_t generation = 0;  // The bucket is empty unless this is the table's.
    std::uint32_t hash = 0;
    std::uint32_t index = 0;
  };

  void grow() {
    std::vector<Bucket> old(buckets_.empty() ? 128 : 2 * buckets_.size());
    old.swap(buckets_);
    for (const Bucket& bucket : old) {
      if (bucket.generation != generation_) continue;
      std::size_t at = bucket.hash;
      while (buckets_[at & (buckets_.size() - 1)].generation == generation_) ++at;
      buckets_[at & (buckets_.size() - 1)] = bucket;
    }
  }

  std::vector<Bucket> buckets_;
  std::uint32_t generation_ = 1;
  std::uint32_t count_ = 0;
};

}  // namespace rootwalk
