// aiProcess_Triangulate cannot be used: in Assimp 5.2 it accepts an ear whose diagonal passes
// through a reflex vertex, and so fills the notch of a plain L-shaped face.
#include "import/triangulation.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "import/terrain.hpp"

namespace grouser {
namespace {

using Indices = std::span<const std::uint32_t>;

/// Point-in-triangle tests for one face. A typical concave face of 20,000 vertices fits.
constexpr std::size_t max_containment_tests = 500'000'000;
/// A self-intersection smaller than this fraction of the mesh's size is an exporter's rounding.
constexpr double overlap_tolerance = 0.01;

Position get_position(const Mesh& mesh, std::uint32_t index) {
  return vector_of(mesh.vertices[index]).as<double>();
}

/// Splits along the diagonal 0-2, unless only the diagonal 1-3 lies inside the face.
void split_quad(Indices face, Mesh& mesh) {
  const auto compute_fold = [&](int first) {
    const auto edge = [&](int offset) {
      return get_position(mesh, face[(first + offset) % 4]) - get_position(mesh, face[first]);
    };
    return dot(cross(edge(1), edge(2)), cross(edge(2), edge(3)));
  };
  const int first = compute_fold(0) < 0 && compute_fold(1) >= 0 ? 1 : 0;
  mesh.triangles.push_back({face[first], face[first + 1], face[first + 2]});
  mesh.triangles.push_back({face[first], face[first + 2], face[(first + 3) % 4]});
}

/// Ear clipping, in the coordinate plane that is most nearly parallel to the face.
class EarClipper {
 public:
  EarClipper(Indices face, Mesh& mesh) : mesh_(mesh) {
    const Position origin = get_position(mesh, face[0]);
    const auto offset = [&](std::size_t i) { return get_position(mesh, face[i]) - origin; };
    Position normal = {0, 0, 0};
    for (std::size_t i = 2; i < face.size(); ++i) normal = normal + cross(offset(i - 1), offset(i));
    const std::array components = {normal.x, normal.y, normal.z};
    const auto axis =
        std::ranges::max_element(components, {}, [](double value) { return std::abs(value); }) -
        components.begin();
    // Dropping a coordinate, unlike a rotation, keeps collinear vertices exactly collinear.
    const double handedness = components[axis] < 0 ? -1 : 1;
    for (std::size_t i = 0; i < face.size(); ++i) {
      const std::array<float, 3>& vertex = mesh.vertices[face[i]];
      ring_.push_back({handedness * vertex[(axis + 1) % 3], vertex[(axis + 2) % 3], face[i],
                       (i + face.size() - 1) % face.size(), (i + 1) % face.size()});
    }
  }

  /// Returns false if `max_containment_tests` is exceeded.
  bool clip_all() {
    const bool is_convex = std::ranges::all_of(
        ring_, [&](const Corner& corner) { return compute_corner_area(corner) > 0; });
    std::size_t candidate = 1;
    for (std::size_t remaining = ring_.size(); remaining > 2; --remaining) {
      candidate = clip_ear(is_convex ? candidate : find_ear(candidate));
      if (test_count_ > max_containment_tests) return false;
    }
    return true;
  }

  /// The area of the triangles with reversed winding. It is 0 unless the face intersects itself.
  [[nodiscard]] double get_reversed_area() const { return reversed_area_; }

 private:
  struct Corner {
    double u;
    double v;
    std::uint32_t vertex_index;
    std::size_t previous;
    std::size_t next;
  };

  /// Positive for an anticlockwise triangle.
  static double compute_area(const Corner& a, const Corner& b, const Corner& c) {
    // The comparison keeps the result exactly 0 where the compiler fuses a multiply-add.
    const double left = (b.u - a.u) * (c.v - a.v);
    const double right = (b.v - a.v) * (c.u - a.u);
    return left == right ? 0 : (left - right) / 2;
  }

  [[nodiscard]] double compute_corner_area(const Corner& corner) const {
    return compute_area(ring_[corner.previous], corner, ring_[corner.next]);
  }

  bool is_ear(const Corner& tip) {
    const double area = compute_corner_area(tip);
    if (area <= 0) return area == 0;
    const Corner& before = ring_[tip.previous];
    const Corner& after = ring_[tip.next];
    for (std::size_t i = after.next; i != tip.previous; i = ring_[i].next) {
      ++test_count_;
      const Corner& other = ring_[i];
      if (compute_area(after, before, other) < 0 || compute_area(before, tip, other) < 0 ||
          compute_area(tip, after, other) < 0)
        continue;
      // The doubled edge to a hole visits both of its vertices twice.
      const auto coincides = [&](const Corner& own) {
        return own.u == other.u && own.v == other.v;
      };
      if (!coincides(before) && !coincides(tip) && !coincides(after)) return false;
    }
    return true;
  }

  /// A face that intersects itself may have no ear. Its smallest corner is then returned.
  std::size_t find_ear(std::size_t start) {
    std::size_t smallest = start;
    for (std::size_t i = start; test_count_++ <= max_containment_tests;) {
      if (is_ear(ring_[i])) return i;
      if (std::abs(compute_corner_area(ring_[i])) < std::abs(compute_corner_area(ring_[smallest])))
        smallest = i;
      i = ring_[i].next;
      if (i == start) break;
    }
    return smallest;
  }

  /// Returns the index of the next corner.
  std::size_t clip_ear(std::size_t index) {
    const Corner& tip = ring_[index];
    mesh_.triangles.push_back(
        {ring_[tip.previous].vertex_index, tip.vertex_index, ring_[tip.next].vertex_index});
    reversed_area_ += std::max(-compute_corner_area(tip), 0.);
    ring_[tip.previous].next = tip.next;
    ring_[tip.next].previous = tip.previous;
    return tip.next;
  }

  Mesh& mesh_;
  std::vector<Corner> ring_;
  std::size_t test_count_ = 0;
  double reversed_area_ = 0;
};

/// The longest side of the bounding box.
double compute_mesh_size(const Mesh& mesh) {
  double size = 0;
  for (int axis = 0; axis < 3; ++axis) {
    float low = INFINITY;
    float high = -INFINITY;
    for (const std::array<float, 3>& vertex : mesh.vertices) {
      low = std::min(low, vertex[axis]);
      high = std::max(high, vertex[axis]);
    }
    size = std::max<double>(size, high - low);
  }
  return size;
}

}  // namespace

void triangulate_faces(const FaceList& faces, const std::string& source, Mesh& mesh) {
  const double max_reversed_area = std::pow(overlap_tolerance * compute_mesh_size(mesh), 2);
  mesh.triangles.reserve(mesh.triangles.size() + faces.ends.size());
  for (std::size_t face_index = 0, start = 0; face_index < faces.ends.size(); ++face_index) {
    const Indices face = Indices(faces.indices).subspan(start, faces.ends[face_index] - start);
    start += face.size();
    const auto reject = [&](std::string_view reason) {
      throw InputError("{}: face {} of {} {}", source, face_index + 1, faces.ends.size(), reason);
    };
    if (face.size() < 3) continue;
    for (const std::uint32_t index : face) {
      if (index >= mesh.vertices.size())
        reject(fmt::format("has a vertex index beyond the {} vertices", mesh.vertices.size()));
      const auto [x, y, z] = mesh.vertices[index];
      if (!std::isfinite(x + y + z)) reject("has a vertex that is not a finite number");
    }
    if (face.size() == 3) {
      mesh.triangles.push_back({face[0], face[1], face[2]});
    } else if (face.size() == 4) {
      split_quad(face, mesh);
    } else if (EarClipper clipper(face, mesh); !clipper.clip_all()) {
      reject(fmt::format("is concave with {} vertices, which is over the limit; export triangles",
                         face.size()));
    } else if (clipper.get_reversed_area() > max_reversed_area) {
      reject("intersects itself, so its interior is undefined; export triangles");
    }
  }
}

}  // namespace grouser
