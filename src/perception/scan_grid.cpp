#include "perception/scan_grid.hpp"

#include "perception/point_reader.hpp"

namespace grouser {
namespace {

constexpr float min_range = 0.02;  // m; nearer is a driver's way to say that nothing came back.
constexpr float max_range = 1000;  // m; and so is further.
constexpr float sight_slack = 3;   // Cells; covers a cell's diagonal and the noise of a range.

}  // namespace

/// As many points as stay in the fastest cache, and what has been worked out about them.
struct ScanGrid::Block {
  static constexpr int capacity = 256;
  using Values = std::array<float, capacity>;

  int count;
  Values x, y, z;
  Values pixel, squared_range;
  Values cell;  ///< Negative for a point that is left out.
  Values layer;
};

ScanGrid::ScanGrid(const Window& window, int max_points)
    : window_(window), columns_(Window::cells), surfaces_(Window::cells), samples_(max_points) {}

void ScanGrid::fill(const Scan& scan, const Transform& window_from_sensor,
                    const Transform& window_from_body, const SelfFilter& self) noexcept {
  std::fill(columns_.begin(), columns_.end(), Column{});
  std::fill(surfaces_.begin(), surfaces_.end(), Surface{});
  depths_.clear();
  used_ = 0;
  base_ = window_from_body.translation.z - Window::layers * layer_height() / 2;
  sensor_ = window_from_sensor.translation.as<float>();

  // The sensor's place is taken off before anything is multiplied, so that points far from their
  // origin lose no more precision than they already have.
  const Transform cloud_from_sensor =
      scan.frame == Scan::Frame::sensor ? Transform{} : scan.odometry_from_sensor;
  const Vec3<float> origin = cloud_from_sensor.translation.as<float>();
  const Transform sensor_from_offset = cloud_from_sensor.inverse() * Transform{origin.as<double>()};
  const PointTransform<Register> ray_from_offset(
      Transform{.rotation = window_from_sensor.rotation} * sensor_from_offset);
  const PointTransform<Register> body_from_offset(window_from_body.inverse() * window_from_sensor *
                                                  sensor_from_offset);
  const Vec3<Register> start = (sensor_ - Vec3<float>{0, 0, base_}).as<Register>();
  const Register cells_per_metre = 1 / window_.cell_size;
  const Register layers_per_metre = 1 / layer_height();

  PointReader reader(scan.points);
  Block block{};
  while ((block.count =
              reader.read(block.x.data(), block.y.data(), block.z.data(), Block::capacity)) > 0) {
    for (int i = 0; i < block.count; i += register_width) {
      const Vec3<Register> point = {Register::load(&block.x[i]), Register::load(&block.y[i]),
                                    Register::load(&block.z[i])};
      const Vec3<Register> offset = point - origin.as<Register>();
      const Vec3<Register> ray = ray_from_offset * offset;
      const Register squared_range = dot(ray, ray);
      const Register::Mask returned = squared_range > min_range * min_range &&
                                      squared_range < max_range * max_range &&
                                      dot(point, point) > 0.F;
      select(returned, DepthImage::pixel_of(ray), Register(DepthImage::spare_pixel))
          .store(&block.pixel[i]);
      squared_range.store(&block.squared_range[i]);

      const Vec3<Register> place = start + ray;
      const Register x = rint(place.x * cells_per_metre);
      const Register y = rint(place.y * cells_per_metre);
      const Register layer = place.z * layers_per_metre;
      Register::Mask kept = returned && max(abs(x), abs(y)) <= Window::extent && layer >= 0.F &&
                            layer < Window::layers;
      if (any(kept)) kept = kept && !self.covers(body_from_offset * offset);
      select(kept, y * Window::side + x + Window::index(0, 0), Register(-1)).store(&block.cell[i]);
      layer.store(&block.layer[i]);
    }
    scatter(block);
  }
}

void ScanGrid::scatter(const Block& block) noexcept {
  std::size_t used = used_;
  for (int i = 0; i < block.count; ++i) {
    depths_.add(static_cast<int>(block.pixel[i]), block.squared_range[i]);
    const int cell = static_cast<int>(block.cell[i]);
    if (cell < 0 || used == samples_.size()) continue;
    const Layers layer = Layers{1} << static_cast<int>(block.layer[i]);
    columns_[cell].occupied |= layer;
    columns_[cell].near.add(layer | layer << 1 | layer >> 1);
    samples_[used++] = {cell, block.layer[i]};
  }
  used_ = used;
}

Layers ScanGrid::solid(int cell) const noexcept {
  const Layers occupied = columns_[cell].occupied;
  if ((occupied & ~columns_[cell].near.three) == 0) return occupied;
  Tally total;
  for (const int row : {cell - Window::side, cell, cell + Window::side}) {
    for (const int neighbour : {row - 1, row, row + 1}) {
      const Tally& near = columns_[neighbour].near;
      for (const Layers layers : {near.one, near.two, near.three}) total.add(layers);
    }
  }
  return occupied & total.three;
}

bool ScanGrid::tops_a_face(int cell) const noexcept {
  Layers occupied = 0;
  for (const int row : {cell - Window::side, cell, cell + Window::side}) {
    for (const int neighbour : {row - 1, row, row + 1}) occupied |= columns_[neighbour].occupied;
  }
  // The surface's own points lie in its layer and the next below. These are the three under those.
  const Layers face =
      (Layers{0b111} << (Window::layers - 5)) >> (Window::layers - 1 - surfaces_[cell].layer);
  return (occupied & face) != 0;
}

void ScanGrid::measure() noexcept {
  for (const Sample& sample : std::span(samples_).first(used_)) {
    Surface& surface = surfaces_[sample.cell];
    // The layer below counts too, since noise spreads a surface over the border between two.
    const auto depth = static_cast<unsigned>(surface.layer - static_cast<int>(sample.layer));
    const auto weight = static_cast<float>(depth <= 1);
    surface.sum += weight * sample.layer;
    surface.count += weight;
  }
}

Sight ScanGrid::sight(const Vec3<float>& place) const noexcept {
  return depths_.sight(place - sensor_, sight_slack * window_.cell_size);
}

}  // namespace grouser
