// Typed ids and the flat arrays that they index.
//
// Nothing in the compiler points at anything else. A value, block or register is a 32-bit index
// into an array, and a fact about each of them is one more array. Ids are never reused, so an id
// means the same thing in every stage's snapshot.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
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

  void assign(std::uint32_t keys, std::span<const Entry> entries) {
    // Summing the counts two places along leaves the start of each key's list one place along.
    // Filling the list moves that on to its end, which is the next key's start, in its own place.
    starts_.assign(keys + 2, 0);
    items_.resize(entries.size());
    for (const auto& [key, item] : entries) ++starts_[key + 2];
    for (std::uint32_t key = 0; key < keys; ++key) starts_[key + 2] += starts_[key + 1];
    for (const auto& [key, item] : entries) items_[starts_[key + 1]++] = item;
  }

  std::span<const T> operator[](std::uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace rootwalk
