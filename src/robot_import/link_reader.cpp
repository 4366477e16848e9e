#include "robot_import/link_reader.hpp"

#include <numbers>

#include "base/text.hpp"
#include "import/mesh_file.hpp"

namespace grouser {
namespace {

using Points = std::vector<Position>;

constexpr int circle_segment_count = 120;  // A radius is then at most 0.03% short.
constexpr double max_shape_radius = 10;    // m
/// kg. Exporters and authors give a smaller mass to URDF links that are only frames.
constexpr double min_urdf_mass = 1e-5;

void add_ring(Points& points, double radius, double z) {
  for (int i = 0; i < circle_segment_count; ++i) {
    const double angle = 2 * std::numbers::pi * i / circle_segment_count;
    points.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
  }
}

/// Two hemispheres, `length` apart along z.
Points make_capsule(double radius, double length) {
  Points points;
  for (int i = 0; i <= circle_segment_count / 8; ++i) {
    const double angle = 4 * std::numbers::pi * i / circle_segment_count;
    for (const double side : {-1, 1})
      add_ring(points, radius * std::cos(angle), side * (length / 2 + radius * std::sin(angle)));
  }
  return points;
}

/// Of height 1 and base radius 1, centred on the origin.
Points make_frustum(double top_radius) {
  Points points;
  add_ring(points, 1, -0.5);
  add_ring(points, top_radius, 0.5);
  return points;
}

Points make_cube() {
  Points points;
  for (int i = 0; i < 8; ++i) points.push_back({(i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5});
  return points;
}

Points read_polylines(const XmlNode& geometry) {
  Points points;
  for (const XmlNode& polyline : geometry.list_children("polyline")) {
    const double height = polyline.read_number("height");
    for (const XmlNode& point : polyline.list_children("point")) {
      const std::vector<double> xy = point.parse_numbers("point", point.get_text(), 2);
      points.insert(points.end(), {{xy[0], xy[1], 0}, {xy[0], xy[1], height}});
    }
  }
  return points;
}

/// Leaves `shape` without vertices if `geometry` has no known primitive.
void read_primitive(const XmlNode& geometry, Description::Shape& shape) {
  const auto share = [](Points points) {
    return std::make_shared<const Points>(std::move(points));
  };
  static const auto cube = share(make_cube());
  static const auto cylinder = share(make_frustum(1));
  static const auto cone = share(make_frustum(0));
  static const auto sphere = share(make_capsule(1, 0));
  for (const XmlNode& node : geometry.list_children()) {
    const std::string tag = node.get_tag();
    if (tag == "box") {
      shape.vertices = cube;
      shape.scale = read_vector(node, "size");
    } else if (tag == "cylinder" || tag == "cone") {
      shape.vertices = tag == "cone" ? cone : cylinder;
      shape.scale = {node.read_number("radius"), node.read_number("radius"),
                     node.read_number("length")};
    } else if (tag == "sphere") {
      shape.vertices = sphere;
      shape.scale = Position{1, 1, 1} * node.read_number("radius");
    } else if (tag == "ellipsoid") {
      shape.vertices = sphere;
      shape.scale = read_vector(node, "radii");
    } else if (tag == "capsule") {
      shape.vertices = share(make_capsule(node.read_number("radius"), node.read_number("length")));
    } else if (tag == "polyline") {
      shape.vertices = share(read_polylines(geometry));
    }
    if (shape.has_points()) return;
  }
}

std::string read_mesh_uri(const XmlNode& mesh) {
  const std::string uri = mesh.find_value("uri");
  return uri.empty() ? mesh.require_value("filename") : uri;
}

}  // namespace

Description::Link LinkReader::read_link(const ModelElements::Link& element) {
  Description::Link link = {element.name};
  read_inertial(element, link);
  for (const XmlNode& collision : element.node.list_children("collision"))
    add_shape(collision, element, link);
  link.only_visual = !element.node.find_child("collision");
  for (const XmlNode& visual : element.node.list_children("visual"))
    add_visual(visual, element, link);
  for (const XmlNode& parent : element.sensor_parents) {
    try {
      read_lidars(parent, element, link);
    } catch (const InputError& error) {
      assumptions_.push_back(
          fmt::format("A sensor of link {} is ignored: {}.", link.name, error.what()));
    }
  }
  return link;
}

void LinkReader::read_inertial(const ModelElements::Link& element, Description::Link& link) {
  const XmlNode inertial = element.node.find_child("inertial");
  if (inertial.read_bool("auto"))
    throw inertial.make_error("<inertial auto> is not supported; give its <mass> and <pose>");
  // The default of the mass in kg, and of each principal moment in kg m2.
  const double default_value = element.scope.is_urdf ? 0 : 1;
  const XmlNode mass = inertial.find_child("mass");
  const std::string text = mass.get_text().empty() ? mass.find_value("value") : mass.get_text();
  link.mass = mass ? mass.parse_numbers("mass", text, 1)[0] : default_value;
  if (element.scope.is_urdf && std::abs(link.mass) < min_urdf_mass) link.mass = 0;
  if (link.mass < 0) throw mass.make_error("link {} has a negative mass", link.name);
  if (!mass && !element.scope.is_urdf) {
    assumptions_.push_back(fmt::format("Link {} gives no mass, and so has SDF's default of {} kg.",
                                       link.name, link.mass));
  }
  link.centre_of_mass =
      frames_.resolve_pose(read_pose(inertial, element.scope, link.name), inertial);
  const XmlNode inertia = inertial.find_child("inertia");
  const double ixy = inertia.read_number("ixy", 0);
  const double ixz = inertia.read_number("ixz", 0);
  const double iyz = inertia.read_number("iyz", 0);
  link.inertia = {{{inertia.read_number("ixx", default_value), ixy, ixz},
                   {ixy, inertia.read_number("iyy", default_value), iyz},
                   {ixz, iyz, inertia.read_number("izz", default_value)}}};
}

void LinkReader::read_lidars(const XmlNode& parent, const ModelElements::Link& element,
                             Description::Link& link) {
  ModelScope scope = element.scope;
  scope.is_urdf = false;  // A sensor is SDF in both formats.
  for (const XmlNode& sensor : parent.list_children("sensor")) {
    const std::string type = lower_case(sensor.find_value("type"));
    if (!type.ends_with("ray") && !type.ends_with("lidar")) continue;
    const XmlNode scan =
        sensor.find_child(sensor.find_child("lidar") ? "lidar" : "ray").find_child("scan");
    const XmlNode vertical = scan.find_child("vertical");
    link.scanners.push_back({frames_.resolve_pose(read_pose(sensor, scope, link.name), sensor),
                             vertical.read_number("min_angle", 0),
                             vertical.read_number("max_angle", 0),
                             scan.find_child("horizontal").read_number("samples", 640) *
                                 vertical.read_number("samples", 1)});
  }
}

void LinkReader::add_shape(const XmlNode& node, const ModelElements::Link& element,
                           Description::Link& link) {
  Shape shape;
  const XmlNode geometry = node.find_child("geometry");
  if (const XmlNode mesh = geometry.find_child("mesh")) {
    load_mesh(mesh, shape);
  } else if (read_primitive(geometry, shape); !shape.has_points()) {
    assumptions_.push_back(
        fmt::format("A shape of link {} is of an unknown kind, and is left out.", link.name));
    return;
  }
  for (const Position& point : shape.get_points()) {
    if (length(point) <= max_shape_radius) continue;
    throw geometry.make_error("a shape of link {} reaches over {} m; {}", link.name,
                              max_shape_radius,
                              shape.mesh.empty() ? "lengths must be in metres"
                                                 : "a mesh in millimetres needs a scale of 0.001");
  }
  shape.pose = frames_.resolve_pose(read_pose(node, element.scope, link.name), node);
  link.shapes.push_back(std::move(shape));
}

void LinkReader::add_visual(const XmlNode& node, const ModelElements::Link& element,
                            Description::Link& link) {
  try {
    if (link.only_visual) return add_shape(node, element, link);
    // The mesh is not read, but it is an input that no output may replace.
    if (const XmlNode mesh = node.find_child("geometry").find_child("mesh")) find_mesh(mesh);
  } catch (const InputError& error) {
    if (link.only_visual)
      link.shapes.push_back({.pose = link.centre_of_mass, .error = error.what()});
  }
}

std::optional<MeshFinder::Found> LinkReader::find_mesh(const XmlNode& mesh) {
  return finder_.find(read_mesh_uri(mesh), mesh.get_file().get_directory());
}

void LinkReader::load_mesh(const XmlNode& mesh, Shape& shape) {
  shape.mesh = read_mesh_uri(mesh);
  shape.scale = read_vector(mesh, "scale", shape.scale);
  const auto found = find_mesh(mesh);
  if (!found) return;
  if (const std::string name = mesh.find_child("submesh").find_value("name"); !name.empty()) {
    shape.error =
        mesh.make_error("<submesh> is not supported; export {:.60} to a file of its own", name)
            .what();
    return;
  }
  const auto [entry, is_new] = meshes_.try_emplace(found->path);
  if (is_new && found->guessed) {
    assumptions_.push_back(fmt::format("Mesh {} is taken to be {}, by its name.",
                                       std::filesystem::path(shape.mesh).filename().string(),
                                       found->path.string()));
  }
  if (is_new) {
    try {
      Points points;
      // ROS and Gazebo ignore the up axis of a DAE file.
      for (const auto& [x, y, z] : read_triangles(found->path, {.up = "z"}).vertices)
        points.push_back({x, y, z});
      entry->second.vertices = std::make_shared<const Points>(std::move(points));
    } catch (const InputError& error) {
      entry->second.error = error.what();
    }
  }
  shape.vertices = entry->second.vertices;
  shape.error = entry->second.error;
}

}  // namespace grouser
