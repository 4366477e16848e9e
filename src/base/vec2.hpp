#pragma once

#include <numbers>

#include "base/lanes.hpp"

namespace grouser {

inline constexpr float pi = std::numbers::pi_v<float>;
inline constexpr float degree = pi / 180;
inline constexpr float gravity = 9.81F;

/// A vector in the side view: x forward, z up. Angles run from x towards z, so nose-up is positive.
template <class Lane>
struct Vec2 {
  Lane x;
  Lane z;

  GROUSER_INLINE friend Vec2 operator+(const Vec2& a, const Vec2& b) {
    return {a.x + b.x, a.z + b.z};
  }
  GROUSER_INLINE friend Vec2 operator-(const Vec2& a, const Vec2& b) {
    return {a.x - b.x, a.z - b.z};
  }
  GROUSER_INLINE friend Vec2 operator*(const Vec2& a, const Lane& scale) {
    return {a.x * scale, a.z * scale};
  }
  GROUSER_INLINE friend Lane dot(const Vec2& a, const Vec2& b) { return a.x * b.x + a.z * b.z; }
  /// The moment of a force `b` applied at `a`.
  GROUSER_INLINE friend Lane cross(const Vec2& a, const Vec2& b) { return a.x * b.z - a.z * b.x; }
  GROUSER_INLINE friend Lane length(const Vec2& a) { return sqrt(dot(a, a)); }
  /// `a` turned by the angle of the unit vector `heading`.
  GROUSER_INLINE friend Vec2 rotate(const Vec2& a, const Vec2& heading) {
    return {a.x * heading.x - a.z * heading.z, a.x * heading.z + a.z * heading.x};
  }
  /// `a` turned a quarter turn, from x towards z.
  GROUSER_INLINE friend Vec2 perpendicular(const Vec2& a) { return {-a.z, a.x}; }
  GROUSER_INLINE friend Vec2 select(const MaskOf<Lane>& mask, const Vec2& yes, const Vec2& no) {
    return {select(mask, yes.x, no.x), select(mask, yes.z, no.z)};
  }
};

using Point = Vec2<float>;

template <class Lane>
GROUSER_INLINE Point point_of(const Vec2<Lane>& vector, int lane) {
  return {lane_of(vector.x, lane), lane_of(vector.z, lane)};
}

template <class Lane>
GROUSER_INLINE void set_point(Vec2<Lane>& vector, int lane, const Point& point) {
  lane_of(vector.x, lane) = point.x;
  lane_of(vector.z, lane) = point.z;
}

template <class Lane>
GROUSER_INLINE Vec2<Lane> broadcast(const Point& point) {
  return {point.x, point.z};
}

/// `angle` brought into [-pi, pi].
template <class Lane>
GROUSER_INLINE Lane wrap_angle(const Lane& angle) {
  return angle - rint(angle * (0.5F / pi)) * (2 * pi);
}

/// (cos, sin) of `angle`, within 1e-6: Taylor series of the half angle, then doubled.
template <class Lane>
GROUSER_INLINE Vec2<Lane> heading(const Lane& angle) {
  const Lane h = wrap_angle(angle) * 0.5F;
  const Lane s = h * h;
  const Lane sine_tail = 1.F / 362880 + s * (-1.F / 39916800);
  const Lane sine = h + h * s * (-1.F / 6 + s * (1.F / 120 + s * (-1.F / 5040 + s * sine_tail)));
  const Lane cosine_tail = 1.F / 40320 + s * (-1.F / 3628800 + s * (1.F / 479001600));
  const Lane cosine = 1.F + s * (-0.5F + s * (1.F / 24 + s * (-1.F / 720 + s * cosine_tail)));
  return {1.F - 2.F * sine * sine, 2.F * sine * cosine};
}

}  // namespace grouser
