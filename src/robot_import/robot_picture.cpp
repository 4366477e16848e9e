#include <sstream>

#include "import/drawing.hpp"
#include "model/outline.hpp"
#include "robot_import/robot_import.hpp"

namespace grouser {
namespace {

constexpr std::string_view solid_style =
    R"(fill="#8d99a8" fill-opacity="0.25" stroke="#66727f" stroke-width="0.6")";
constexpr std::string_view flipper_style =
    R"(fill="#4c8fd6" fill-opacity="0.25" stroke="#2b6cb0" stroke-width="0.6")";
constexpr std::string_view outline_style = R"(fill="none" stroke="#d9480f" stroke-width="2")";
constexpr std::string_view belly_style =
    R"(fill="none" stroke="#d9480f" stroke-width="2" stroke-dasharray="6 4")";
constexpr float border = 0.06;  // m

struct Piece {
  Description::Shape shape;
  std::string_view style;
};

/// Every shape, from the chassis centre, with the flippers turned straight out.
std::vector<Piece> pieces_of(const Posed& posed, const FlipperSearch& flippers, Point centre) {
  std::vector<Piece> pieces;
  for (int link = 0; link < std::ssize(posed.links); ++link) {
    Transform move = {{-centre.x, 0, -centre.z}};
    std::string_view style = solid_style;
    for (const End end : ends) {
      for (const Swing& swing : flippers.found[end]) {
        if (!posed.carries(swing.joint, link)) continue;
        const Position hinge = posed.joints[swing.joint].origin;
        const Rotation turn = Rotation::about(y_axis, swing.belt.angle - (end == front ? 0 : pi));
        move = move * Transform{hinge, turn} * Transform{hinge * -1};
        style = flipper_style;
      }
    }
    for (const Description::Shape& shape : posed.links[link].shapes) {
      pieces.push_back({shape, style});
      pieces.back().shape.pose = move * shape.pose;
    }
  }
  return pieces;
}

Point top_view(const Position& point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

void draw_pieces(const std::vector<Piece>& pieces, const Bounds& bounds,
                 Point (*view)(const Position&), Drawing& drawing) {
  drawing.panel(view(bounds.low) - Point{border, border},
                view(bounds.high) + Point{border, border});
  for (const Piece& piece : pieces)
    drawing.polygon(compute_outline(piece.shape, view), piece.style);
}

void draw_outline(const Robot& robot, Drawing& drawing) {
  const Outline<float> outline = outline_of<float>(robot, 0, {0, 0});
  drawing.polygon(belt_outline(outline.hinge[rear], robot.chassis.radius, outline.hinge[front],
                               robot.chassis.radius),
                  robot.chassis.driven ? outline_style : belly_style);
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (!flipper.present()) continue;
    drawing.polygon(
        belt_outline(outline.hinge[end], flipper.root_radius, outline.tip[end], flipper.tip_radius),
        outline_style);
    drawing.dot(outline.hinge[end], R"(fill="#d9480f")");
  }
  drawing.dot(robot.lidar.position, R"(fill="#2f9e44")");
  drawing.label(robot.lidar.position, "lidar");
  drawing.dot(centre_of_mass(robot, outline), "");
  drawing.label(centre_of_mass(robot, outline), "centre of mass");
}

}  // namespace

std::string robot_picture(const Posed& posed, const FlipperSearch& flippers, Point centre,
                          const ImportedRobot& imported) {
  const Robot& robot = imported.robot;
  const std::vector<Piece> pieces = pieces_of(posed, flippers, centre);
  Bounds bounds;
  for (const Piece& piece : pieces) {
    for (const Position& point : piece.shape.get_points()) bounds.add(point);
  }
  const double middle = bounds.middle().y;
  bounds.add({-robot.reach(), middle - robot.hull.width / 2, -robot.ride_height()});
  bounds.add({robot.reach(), middle + robot.hull.width / 2, robot.lidar.position.z});

  Drawing drawing;
  drawing.heading(robot.name);
  drawing.paragraph(
      "From the right, in metres, with the front to the right and the flippers straight out. The "
      "file's shapes are "
      "grey, and blue for flippers. Orange is the outline that is simulated, dashed for a passive "
      "belly.");
  draw_pieces(pieces, bounds, side_view, drawing);
  draw_outline(robot, drawing);
  drawing.paragraph("From above, with each flipper's joint.");
  draw_pieces(pieces, bounds, top_view, drawing);
  for (const auto& swings : flippers.found) {
    for (const Swing& swing : swings) {
      const Point place = {swing.hinge.x - centre.x, static_cast<float>(swing.bounds.middle().y)};
      drawing.dot(place, R"(fill="#d9480f")");
      drawing.label(place, posed.joints[swing.joint].name);
    }
  }
  std::istringstream summary(imported.summary);
  for (std::string line; std::getline(summary, line);) drawing.paragraph(line);
  drawing.heading("Assumed");
  for (const std::string& assumption : imported.assumptions) drawing.paragraph(assumption);
  return drawing.svg();
}

}  // namespace grouser
