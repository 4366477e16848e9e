// Messages as DDS and bags carry them: plain CDR, after a header of four bytes.
#pragma once

#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "bridge/fields.hpp"

namespace grouser::ros {

using Bytes = std::vector<std::byte>;

namespace cdr {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::size_t header_size = 4;
/// Of a list of anything but numbers. It bounds the memory that a short message can claim.
inline constexpr std::size_t max_list = 10'000;

/// A number is aligned to its own size, counted from the end of the header.
constexpr std::size_t padding(std::size_t place, std::size_t size) {
  return (header_size - place) & (size - 1);
}

class Writer {
 public:
  template <class Value>
  void operator()(const char* /*name*/, Value& value) {
    put(value);
  }

  template <class Value>
  void put(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      append(&value, sizeof value, sizeof value);
    } else {
      visit_fields(value, *this);
    }
  }
  void put(std::string& text) {
    put_count(text.size() + 1);
    append(text.c_str(), text.size() + 1, 1);
  }
  void put(std::span<const std::byte>& block) {
    put_count(block.size());
    append(block.data(), block.size(), 1);
  }
  template <class Value, std::size_t Count>
  void put(std::array<Value, Count>& values) {
    append(values.data(), sizeof values, sizeof(Value));
  }
  template <class Value>
  void put(std::vector<Value>& values) {
    put_count(values.size());
    for (Value& value : values) put(value);
  }

  /// Padded to a multiple of four, as DDS sends it.
  Bytes finish() {
    append(nullptr, 0, 4);
    return std::move(bytes_);
  }

 private:
  void put_count(std::uint32_t count) { put(count); }
  void append(const void* data, std::size_t size, std::size_t alignment) {
    const std::size_t start = bytes_.size() + padding(bytes_.size(), alignment);
    bytes_.resize(start + size);
    if (size > 0) std::memcpy(&bytes_[start], data, size);
  }

  Bytes bytes_ = {std::byte{0}, std::byte{1}, std::byte{0}, std::byte{0}};
};

class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes) : bytes_(bytes) {
    const std::span<const std::byte> header = take(header_size, 1);
    if (header[0] != std::byte{0} || header[1] > std::byte{1})
      throw InputError("it is not in plain CDR");
    swapped_ = header[1] == std::byte{0};
  }

  template <class Value>
  void operator()(const char* /*name*/, Value& value) {
    get(value);
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      fill(std::span(&value, 1), take(sizeof value, sizeof value));
    } else {
      visit_fields(value, *this);
    }
  }
  void get(bool& value) { value = take(1, 1)[0] != std::byte{0}; }
  void get(std::string& text) {
    const std::span<const std::byte> letters = take(count(), 1);
    if (!letters.empty())
      text.assign(reinterpret_cast<const char*>(letters.data()), letters.size() - 1);
  }
  void get(std::span<const std::byte>& block) { block = take(count(), 1); }
  template <class Value, std::size_t Count>
  void get(std::array<Value, Count>& values) {
    fill(std::span<Value>(values), take(sizeof values, sizeof(Value)));
  }
  template <class Value>
  void get(std::vector<Value>& values) {
    const std::size_t size = count();
    if (size == 0) return;
    if constexpr (std::is_arithmetic_v<Value>) {
      const std::span<const std::byte> block = take(size * sizeof(Value), sizeof(Value));
      values.resize(size);
      fill(std::span(values), block);
    } else {
      if (size > max_list) throw InputError("it has a list of more than {}", max_list);
      for (std::size_t i = 0; i < size; ++i) get(values.emplace_back());
    }
  }

 private:
  std::uint32_t count() {
    std::uint32_t value = 0;
    get(value);
    return value;
  }
  std::span<const std::byte> take(std::size_t size, std::size_t alignment) {
    const std::size_t start = place_ + padding(place_, alignment);
    place_ = start + size;
    if (place_ > bytes_.size()) throw InputError("it is cut short, at {} bytes", bytes_.size());
    return bytes_.subspan(start, size);
  }
  template <class Number>
  void fill(std::span<Number> numbers, std::span<const std::byte> block) const {
    std::memcpy(numbers.data(), block.data(), block.size());
    if (!swapped_) return;
    for (Number& number : numbers)
      std::ranges::reverse(std::as_writable_bytes(std::span(&number, 1)));
  }

  std::span<const std::byte> bytes_;
  std::size_t place_ = 0;
  bool swapped_ = false;
};

}  // namespace cdr

template <class Message>
Bytes encode(Message message) {
  cdr::Writer writer;
  writer.put(message);
  return writer.finish();
}

/// A cloud's points stay in `bytes`. Throws InputError.
template <class Message>
Message decode(std::span<const std::byte> bytes) {
  Message message = {};
  cdr::Reader(bytes).get(message);
  return message;
}

/// A command of either kind. One that is not `stamped` has a zero stamp.
inline TwistStamped decode_twist(std::span<const std::byte> bytes, bool stamped) {
  return stamped ? decode<TwistStamped>(bytes) : TwistStamped{{}, decode<Twist>(bytes)};
}

}  // namespace grouser::ros
