// Rigid motion in three dimensions. `a_from_b` takes coordinates in frame b to frame a, and is the
// pose of b in a.
#pragma once

#include "base/lanes.hpp"

namespace grouser {

template <class Lane>
struct Vec3 {
  Lane x;
  Lane y;
  Lane z;

  template <class Other>
  [[nodiscard]] GROUSER_INLINE Vec3<Other> as() const {
    return {Other(x), Other(y), Other(z)};
  }
  GROUSER_INLINE friend Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  GROUSER_INLINE friend Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  GROUSER_INLINE friend Vec3 operator*(const Vec3& a, const Lane& scale) {
    return {a.x * scale, a.y * scale, a.z * scale};
  }
  GROUSER_INLINE friend Lane dot(const Vec3& a, const Vec3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }
  GROUSER_INLINE friend Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  GROUSER_INLINE friend Lane length(const Vec3& a) { return sqrt(dot(a, a)); }
};

using Position = Vec3<double>;

inline double angle_between(const Position& a, const Position& b) {
  return std::atan2(length(cross(a, b)), dot(a, b));
}

inline constexpr Position x_axis = {1, 0, 0};
inline constexpr Position y_axis = {0, 1, 0};
inline constexpr Position z_axis = {0, 0, 1};

/// A unit quaternion, with its fields in ROS's order.
struct Rotation {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  /// Right-handed, about a unit vector.
  static Rotation about(const Position& axis, double angle) {
    const Position part = axis * std::sin(angle / 2);
    return {part.x, part.y, part.z, std::cos(angle / 2)};
  }

  [[nodiscard]] double norm() const { return sqrt(x * x + y * y + z * z + w * w); }
  [[nodiscard]] Rotation normalised() const {
    const double size = norm();
    return {x / size, y / size, z / size, w / size};
  }
  [[nodiscard]] Rotation inverse() const { return {-x, -y, -z, w}; }

  Position operator*(const Position& point) const {
    const Position axis = {x, y, z};
    const Position twice = cross(axis, point) * 2;
    return point + twice * w + cross(axis, twice);
  }
  Rotation operator*(const Rotation& other) const {
    const Position a = {x, y, z};
    const Position b = {other.x, other.y, other.z};
    const Position part = b * w + a * other.w + cross(a, b);
    return {part.x, part.y, part.z, w * other.w - dot(a, b)};
  }
};

struct Transform {
  Position translation = {0, 0, 0};
  Rotation rotation = {};

  /// Finite, with a quaternion that is of unit length but for rounding.
  [[nodiscard]] bool valid() const {
    constexpr double rounding = 0.02;  // Of a quaternion that was typed with two decimals.
    return std::isfinite(length(translation)) && abs(rotation.norm() - 1) < rounding;
  }
  [[nodiscard]] Transform normalised() const { return {translation, rotation.normalised()}; }
  [[nodiscard]] Transform inverse() const {
    return {rotation.inverse() * translation * -1, rotation.inverse()};
  }
  Position operator*(const Position& point) const { return rotation * point + translation; }
  Transform operator*(const Transform& other) const {
    return {*this * other.translation, rotation * other.rotation};
  }
};

/// A transform in single precision, for many points that lie near both origins.
template <class Lane>
class PointTransform {
 public:
  explicit PointTransform(const Transform& transform)
      : x_(narrow(transform.rotation * x_axis)),
        y_(narrow(transform.rotation * y_axis)),
        z_(narrow(transform.rotation * z_axis)),
        origin_(narrow(transform.translation)) {}

  GROUSER_INLINE Vec3<Lane> operator*(const Vec3<Lane>& point) const {
    return origin_ + x_ * point.x + y_ * point.y + z_ * point.z;
  }

 private:
  static Vec3<Lane> narrow(const Position& vector) { return vector.as<float>().as<Lane>(); }

  Vec3<Lane> x_;
  Vec3<Lane> y_;
  Vec3<Lane> z_;
  Vec3<Lane> origin_;
};

}  // namespace grouser
