// The containers that every stage is built from: typed ids and the flat arrays that they index,
// lists that share one array, a hash table for interning, and tables with a row for each
// enumerator.
//
// Nothing in the compiler points at anything else. A value, block or register is a 32-bit index
// into an array, and a fact about each of them is one more array: `Table<BlockId, bool>` has a flag
// for each block. Ids are never reused, so an id means the same thing in every stage's snapshot.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace rootwalk {

inline constexpr std::uint32_t no_index = UINT32_MAX;

template <class Tag>
struct Id {
  std::uint32_t index = no_index;

  constexpr explicit operator bool() const { return index != no_index; }
  constexpr auto operator<=>(const Id&) const = default;
};

// The ids from 0 up to a count, for a range-based `for`.
template <class Key>
struct IdRange {
  struct Iterator {
    std::uint32_t index;
    Key operator*() const { return Key{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  std::uint32_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

// An array that only one kind of id can index.
template <class Key, class T>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t count, const T& initial = T{}) : items_(count, initial) {}

  decltype(auto) operator[](Key key) { return items_[key.index]; }
  decltype(auto) operator[](Key key) const { return items_[key.index]; }

  Key add(T item) {
    items_.push_back(std::move(item));
    return Key{size() - 1};
  }
  void assign(std::size_t count, const T& initial = T{}) { items_.assign(count, initial); }
  void resize(std::size_t count, const T& initial = T{}) { items_.resize(count, initial); }
  void reserve(std::size_t count) { items_.reserve(count); }
  void clear() { items_.clear(); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }
  bool empty() const { return items_.empty(); }
  IdRange<Key> ids() const { return {size()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

// A run of consecutive items in a Pool.
struct Range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  bool operator==(const Range&) const = default;
};

// Many short lists in one array. Adding to a pool invalidates the spans taken from it, so the
// items passed to `add` must not lie in the same pool.
template <class T>
class Pool {
 public:
  std::span<T> operator[](Range range) { return {items_.data() + range.first, range.count}; }
  std::span<const T> operator[](Range range) const {
    return {items_.data() + range.first, range.count};
  }

  std::span<T> all() { return items_; }

  Range add(std::span<const T> items) {
    const Range range{size(), static_cast<std::uint32_t>(items.size())};
    for (const T& item : items) items_.push_back(item);
    return range;
  }
  // To build a list in place: note `size()`, `push` the items, and take `since` that size.
  void push(const T& item) { items_.push_back(item); }
  Range since(std::uint32_t first) const { return {first, size() - first}; }

  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }
  void reserve(std::size_t count) { items_.reserve(count); }
  void clear() { items_.clear(); }

 private:
  std::vector<T> items_;
};

// A list for each key from 0 up to a count, made at once from (key, item) pairs by a counting
// sort. Each list keeps its items in the order given.
template <class T>
class Groups {
 public:
  using Entry = std::pair<std::uint32_t, T>;

  Groups() = default;
  Groups(std::uint32_t keys, std::span<const Entry> entries) { assign(keys, entries); }

  // The last two say which member of an entry is its key, and which its item.
  void assign(std::uint32_t keys, std::span<const Entry> entries,
              std::uint32_t Entry::* key = &Entry::first, T Entry::* item = &Entry::second) {
    // Key k is counted in starts_[k + 2], so after the sums starts_[k + 1] is where its list
    // begins. Filling the list moves that to the list's end, which is where the list of k + 1
    // begins.
    starts_.assign(keys + 2, 0);
    items_.resize(entries.size());
    for (const Entry& entry : entries) ++starts_[entry.*key + 2];
    std::uint32_t total = 0;
    for (std::uint32_t& start : starts_) start = total += start;
    for (const Entry& entry : entries) items_[starts_[entry.*key + 1]++] = entry.*item;
  }

  std::span<const T> operator[](std::uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

// Adds one more word to a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

// A hash table of indices into someone else's array. It *interns* things: the owner keeps one copy
// of each distinct type, constant or DAG node, and asks here whether it has the next one already.
// Equal things then have equal ids.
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

// Sorts the items and keeps one of each. That makes a small set, which is walked in a fixed order.
template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// A table with a row for each enumerator, made from a function that is one switch:
//
//     constexpr std::optional<Row> shape_row(Shape shape) {
//       switch (shape) {
//         case Shape::Triangle: return Row{"triangle", 3};
//         case Shape::Square: return Row{"square", 4};
//       }
//       return std::nullopt;
//     }
//     inline constexpr EnumTable<shape_row> shapes;
//
// The compiler refuses a switch that lacks an enumerator, so no row can be forgotten, and the rows
// can stand in any order. While compiling, the table asks for row 0, 1, 2... until there is none.
// So the enumerators must not be given numbers of their own, and `shapes[shape]` is one array
// access.
template <auto row_of>
class EnumTable {
  template <class Result, class Argument>
  static Argument argument_of(Result (*)(Argument));

 public:
  using Key = decltype(argument_of(row_of));
  using Row = typename decltype(row_of(Key{}))::value_type;

  static constexpr std::size_t size() { return count; }
  constexpr const Row& operator[](Key key) const { return rows[static_cast<std::size_t>(key)]; }

  static constexpr auto keys() {
    std::array<Key, count> all{};
    for (std::size_t at = 0; at < count; ++at) all[at] = static_cast<Key>(at);
    return all;
  }

  // The first enumerator whose row has this name, or is this name. A linear search.
  constexpr std::optional<Key> find(std::string_view name) const {
    for (std::size_t at = 0; at < count && !name.empty(); ++at) {
      if (name_of(rows[at]) == name) return static_cast<Key>(at);
    }
    return std::nullopt;
  }

 private:
  static constexpr std::string_view name_of(std::string_view row) { return row; }
  static constexpr std::string_view name_of(const auto& row) { return row.name; }

  static constexpr std::size_t count = [] {
    std::size_t found = 0;
    while (row_of(static_cast<Key>(found))) ++found;
    return found;
  }();
  static constexpr auto rows = []<std::size_t... at>(std::index_sequence<at...>) {
    return std::array<Row, sizeof...(at)>{*row_of(static_cast<Key>(at))...};
  }(std::make_index_sequence<count>());
};

}  // namespace rootwalk
