#include "rays.hpp"

#include <embree4/rtcore.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace grouser {

// Episodes run side by side, each in a process of its own, so one thread is enough.
Rays::Rays() : device_(rtcNewDevice("threads=1"), rtcReleaseDevice), world_(new_scene()) {}

Rays::Scene Rays::new_scene() const { return {rtcNewScene(device_.get()), rtcReleaseScene}; }

void Rays::add_body(std::span<const wire::Triple> corners) {
  RTCGeometry triangles = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  auto* vertices = static_cast<wire::Triple*>(
      rtcSetNewGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                              sizeof(wire::Triple), corners.size()));
  auto* indices = static_cast<unsigned*>(
      rtcSetNewGeometryBuffer(triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                              3 * sizeof(unsigned), corners.size() / 3));
  std::ranges::copy(corners, vertices);
  std::iota(indices, indices + corners.size(), 0U);
  RTCScene body = bodies_.emplace_back(new_scene()).get();
  const auto attach = [](RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
  };
  attach(body, triangles);
  rtcCommitScene(body);

  RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
  rtcSetGeometryInstancedScene(instance, body);
  attach(world_.get(), instance);
}

void Rays::place(std::span<const Matrix> poses) {
  for (unsigned body = 0; body < poses.size(); ++body) {
    RTCGeometry instance = rtcGetGeometry(world_.get(), body);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, poses[body].data());
    rtcCommitGeometry(instance);
  }
  rtcCommitScene(world_.get());
}

void Rays::scan(const Matrix& sensor, const Fan& fan, float phase,
                std::vector<wire::Triple>& points) const {
  constexpr int width = 16;
  std::vector<float> cosines(fan.columns + width);
  std::vector<float> sines(cosines.size());
  for (std::size_t column = 0; column < cosines.size(); ++column) {
    const float turn = 2 * std::numbers::pi_v<float> * (column + phase) / fan.columns;
    cosines[column] = std::cos(turn);
    sines[column] = std::sin(turn);
  }
  RTCIntersectArguments neighbours;
  rtcInitIntersectArguments(&neighbours);
  neighbours.flags = RTC_RAY_QUERY_FLAG_COHERENT;

  points.clear();
  for (int ring = 0; ring < fan.rings; ++ring) {
    const float rise = std::lerp(fan.lowest, fan.highest, ring / (fan.rings - 1.F));
    const float across = std::cos(rise);
    const float up = std::sin(rise);
    for (int first = 0; first < fan.columns; first += width) {
      RTCRayHit16 packet = {};
      RTCRay16& rays = packet.ray;
      alignas(64) std::array<int, width> valid;
      std::array<wire::Triple, width> beams;
      for (int i = 0; i < width; ++i) {
        const wire::Triple& beam =
            beams[i] = {across * cosines[first + i], across * sines[first + i], up};
        const auto turned = [&](int row) {
          return std::inner_product(beam.begin(), beam.end(), &sensor[4 * row], 0.F);
        };
        valid[i] = first + i < fan.columns ? -1 : 0;
        rays.org_x[i] = sensor[3];
        rays.org_y[i] = sensor[7];
        rays.org_z[i] = sensor[11];
        rays.dir_x[i] = turned(0);
        rays.dir_y[i] = turned(1);
        rays.dir_z[i] = turned(2);
        rays.tfar[i] = fan.max_range;
        rays.mask[i] = ~0U;
        packet.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
      }
      rtcIntersect16(valid.data(), world_.get(), &packet, &neighbours);
      for (int i = 0; i < width; ++i) {
        const float range = rays.tfar[i];
        if (packet.hit.geomID[i] == RTC_INVALID_GEOMETRY_ID || range < fan.min_range) continue;
        points.push_back({beams[i][0] * range, beams[i][1] * range, beams[i][2] * range});
      }
    }
  }
}

bool Rays::first_body_within(const wire::Triple& start, const wire::Triple& direction,
                             float distance) const {
  RTCRay ray = {start[0], start[1], start[2], 0, direction[0], direction[1], direction[2], 0,
                distance, ~0U,      0,        0};
  rtcOccluded1(bodies_.front().get(), &ray);
  return ray.tfar < 0;
}

}  // namespace grouser
