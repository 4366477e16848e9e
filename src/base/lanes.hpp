// Vector arithmetic that reads like scalar arithmetic. Code written with these operators and
// functions compiles for one float, for one register, or for several registers side by side.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#define GROUSER_INLINE inline __attribute__((always_inline))

namespace grouser {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using Native = hn::Vec<FloatTag>;
inline constexpr int register_width = sizeof(Native) / sizeof(float);

/// `Count` registers of floats. Two independent registers hide each other's latency.
template <int Count, class Tag = FloatTag>
struct Pack {
  using Part = hn::Vec<Tag>;
  using PartMask = decltype(hn::Eq(Part{}, Part{}));
  static constexpr int part_width = sizeof(Part) / sizeof(float);
  static constexpr int width = Count * part_width;

  struct Mask {
    std::array<PartMask, Count> parts;

    GROUSER_INLINE friend Mask operator&&(Mask a, Mask b) {
      for (int i = 0; i < Count; ++i) a.parts[i] = hn::And(a.parts[i], b.parts[i]);
      return a;
    }
    GROUSER_INLINE friend Mask operator||(Mask a, Mask b) {
      for (int i = 0; i < Count; ++i) a.parts[i] = hn::Or(a.parts[i], b.parts[i]);
      return a;
    }
    GROUSER_INLINE friend Mask operator!(Mask a) {
      for (PartMask& part : a.parts) part = hn::Not(part);
      return a;
    }
    /// Bit i is lane i.
    GROUSER_INLINE friend std::uint32_t bits(Mask mask) {
      std::uint32_t result = 0;
      for (int i = 0; i < Count; ++i) {
        std::uint64_t word = 0;
        hn::StoreMaskBits(Tag{}, mask.parts[i], reinterpret_cast<std::uint8_t*>(&word));
        result |= static_cast<std::uint32_t>(word) << (i * part_width);
      }
      return result;
    }
    GROUSER_INLINE friend bool any(Mask mask) { return bits(mask) != 0; }
  };

  std::array<Part, Count> parts;

  Pack() = default;
  /// Implicit, so that constants and per-lane values mix in one formula.
  GROUSER_INLINE Pack(float value) {
    for (Part& part : parts) part = hn::Set(Tag{}, value);
  }

  GROUSER_INLINE static Pack load(const float* from) {
    return make([&](int i) { return hn::LoadU(Tag{}, from + i * part_width); });
  }
  GROUSER_INLINE void store(float* to) const {
    for (int i = 0; i < Count; ++i) hn::StoreU(parts[i], Tag{}, to + i * part_width);
  }
  /// 0, 1, 2, ...
  GROUSER_INLINE static Pack indices() {
    return make([](int i) { return hn::Iota(Tag{}, i * part_width); });
  }

  float& operator[](int lane) { return reinterpret_cast<float*>(parts.data())[lane]; }
  float operator[](int lane) const { return reinterpret_cast<const float*>(parts.data())[lane]; }

#define GROUSER_BINARY(Result, name, operation)                                          \
  GROUSER_INLINE friend Result name(const Pack& a, const Pack& b) {                      \
    Result result;                                                                       \
    for (int i = 0; i < Count; ++i) result.parts[i] = operation(a.parts[i], b.parts[i]); \
    return result;                                                                       \
  }
  GROUSER_BINARY(Pack, operator+, hn::Add)
  GROUSER_BINARY(Pack, operator-, hn::Sub)
  GROUSER_BINARY(Pack, operator*, hn::Mul)
  GROUSER_BINARY(Pack, operator/, hn::Div)
  GROUSER_BINARY(Pack, min, hn::Min)
  GROUSER_BINARY(Pack, max, hn::Max)
  GROUSER_BINARY(Mask, operator<, hn::Lt)
  GROUSER_BINARY(Mask, operator<=, hn::Le)
  GROUSER_BINARY(Mask, operator>, hn::Gt)
  GROUSER_BINARY(Mask, operator>=, hn::Ge)
  GROUSER_BINARY(Mask, operator==, hn::Eq)
#undef GROUSER_BINARY

  GROUSER_INLINE Pack& operator+=(const Pack& other) { return *this = *this + other; }
  GROUSER_INLINE Pack& operator-=(const Pack& other) { return *this = *this - other; }
  GROUSER_INLINE Pack& operator*=(const Pack& other) { return *this = *this * other; }

  GROUSER_INLINE friend Pack operator-(const Pack& a) {
    return make([&](int i) { return hn::Neg(a.parts[i]); });
  }
  GROUSER_INLINE friend Pack abs(const Pack& a) {
    return make([&](int i) { return hn::Abs(a.parts[i]); });
  }
  GROUSER_INLINE friend Pack sqrt(const Pack& a) {
    return make([&](int i) { return hn::Sqrt(a.parts[i]); });
  }
  /// To the nearest whole number.
  GROUSER_INLINE friend Pack rint(const Pack& a) {
    return make([&](int i) { return hn::Round(a.parts[i]); });
  }
  GROUSER_INLINE friend Pack select(const Mask& mask, const Pack& yes, const Pack& no) {
    return make([&](int i) { return hn::IfThenElse(mask.parts[i], yes.parts[i], no.parts[i]); });
  }
  GROUSER_INLINE friend float smallest(const Pack& a) {
    Part least = a.parts[0];
    for (int i = 1; i < Count; ++i) least = hn::Min(least, a.parts[i]);
    return hn::GetLane(hn::MinOfLanes(Tag{}, least));
  }
  GROUSER_INLINE friend float sum(const Pack& a) {
    Part total = a.parts[0];
    for (int i = 1; i < Count; ++i) total = hn::Add(total, a.parts[i]);
    return hn::GetLane(hn::SumOfLanes(Tag{}, total));
  }

  /// A pack whose register i is `part(i)`.
  template <class Function>
  GROUSER_INLINE static Pack make(Function part) {
    Pack result;
    for (int i = 0; i < Count; ++i) result.parts[i] = part(i);
    return result;
  }
};

using Register = Pack<1>;
/// Four floats on any processor.
using Quad = Pack<1, hn::FixedTag<float, 4>>;
/// The robots that are simulated as one. With AVX2, a second register of them would spill the
/// solver's state, and all would wait for the slowest of twice as many.
using Lanes = Pack<register_width == 8 ? 1 : 2>;

// The same vocabulary for a single lane.
using std::abs;
using std::rint;
using std::sqrt;
GROUSER_INLINE float min(float a, float b) { return b < a ? b : a; }
GROUSER_INLINE float max(float a, float b) { return a < b ? b : a; }
GROUSER_INLINE float select(bool condition, float yes, float no) { return condition ? yes : no; }
GROUSER_INLINE std::uint32_t bits(bool condition) { return condition ? 1 : 0; }
GROUSER_INLINE bool any(bool condition) { return condition; }

template <class Lane>
inline constexpr int width_of = sizeof(Lane) / sizeof(float);  // NOLINT(bugprone-sizeof-expression)
template <class Lane>
using MaskOf = decltype(Lane{} < Lane{});

/// One robot's value out of a float or a pack.
template <class Lane>
GROUSER_INLINE float& lane_of(Lane& value, int lane) {
  return reinterpret_cast<float*>(&value)[lane];
}
template <class Lane>
GROUSER_INLINE float lane_of(const Lane& value, int lane) {
  return reinterpret_cast<const float*>(&value)[lane];
}

/// Zeroes one lane of a struct that holds nothing but values of type `Lane`.
template <class Lane, class Values>
void clear_lane(Values& values, int lane) {
  for (int i = lane; i < width_of<Values>; i += width_of<Lane>) lane_of(values, i) = 0;
}

/// Calls `visit(lane)` for every set bit, lowest first.
template <class Visitor>
GROUSER_INLINE void for_each_lane(std::uint32_t lanes, Visitor visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(__builtin_ctz(lanes));
}

template <class Lane, class Low, class High>
GROUSER_INLINE Lane clamp(const Lane& value, const Low& low, const High& high) {
  return min(max(value, Lane(low)), Lane(high));
}

/// `value` moved towards `goal` by at most `step`.
template <class Lane>
GROUSER_INLINE Lane move_toward(const Lane& value, const Lane& goal, const Lane& step) {
  return clamp(goal, value - step, value + step);
}

/// `count` rounded up to whole registers.
constexpr int padded(int count) {
  return (count + register_width - 1) / register_width * register_width;
}

}  // namespace grouser
