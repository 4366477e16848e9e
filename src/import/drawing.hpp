#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/vec2.hpp"

namespace grouser {

/// An SVG page that grows downwards: lines of text, and panels that are drawn to scale.
class Drawing {
 public:
  /// Any text is safe. A long one is wrapped.
  void heading(std::string_view words);
  void paragraph(std::string_view words);

  /// Begins a panel that shows the box from `low` to `high`, in metres, over a grid. `origin` is
  /// added to the numbers at its edges. What follows is in its coordinates, with z upwards.
  void panel(Point low, Point high, Vec2<double> origin = {0, 0});
  /// `style` holds SVG attributes.
  void polygon(std::span<const Point> corners, std::string_view style);
  void line(std::span<const Point> corners, std::string_view style);
  void dot(Point centre, std::string_view style);
  /// Centred above `at`.
  void label(Point at, std::string_view words);

  [[nodiscard]] std::string svg() const;

 private:
  [[nodiscard]] Point on_page(Point point) const;
  void path(std::string_view element, std::span<const Point> corners, std::string_view style);
  void text(Point at, std::string_view words, std::string_view style);

  std::string body_;
  float bottom_ = 10;
  Point corner_ = {0, 0};  ///< The panel's lower left, in metres.
  float panel_bottom_ = 0;
  float scale_ = 1;
};

}  // namespace grouser
