#include "import/drawing.hpp"

#include <fmt/core.h>

#include "base/xml.hpp"
#include "import/outputs.hpp"

namespace grouser {
namespace {

constexpr float page_width = 960;
constexpr float side_margin = 70;
constexpr float max_panel_height = 420;
constexpr float least_grid_spacing = 55;
constexpr std::size_t letters_in_line = 118;

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

void Drawing::heading(std::string_view words) {
  bottom_ += 32;
  text({side_margin, bottom_}, words, R"(font-size="18" font-weight="bold")");
  bottom_ += 4;
}

void Drawing::paragraph(std::string_view words) {
  bottom_ += 4;
  for (const std::string& row : wrapped(words, letters_in_line)) {
    bottom_ += 17;
    text({side_margin, bottom_}, row, "");
  }
}

void Drawing::panel(Point low, Point high, Vec2<double> origin) {
  const Point size = high - low;
  scale_ = min((page_width - 2 * side_margin) / size.x, max_panel_height / size.z);
  corner_ = low;
  panel_bottom_ = bottom_ + 14 + size.z * scale_;
  bottom_ = panel_bottom_ + 20;

  constexpr std::string_view rule = R"(stroke="#e2e5e9")";
  const double step = round_step(least_grid_spacing / scale_);
  const auto each_tick = [&](double from, double to, double offset, const auto& draw) {
    for (auto i = std::llround(std::ceil((from + offset) / step)); i * step <= to + offset; ++i)
      draw(static_cast<float>(i * step - offset), fmt::format("{:.10g}", i == 0 ? 0 : i * step));
  };
  each_tick(low.x, high.x, origin.x, [&](float x, const std::string& number) {
    line({{{x, low.z}, {x, high.z}}}, rule);
    text(on_page({x, low.z}) + Point{0, 14}, number, R"(font-size="11" text-anchor="middle")");
  });
  each_tick(low.z, high.z, origin.z, [&](float z, const std::string& number) {
    line({{{low.x, z}, {high.x, z}}}, rule);
    text(on_page({low.x, z}) + Point{-5, 4}, number, R"(font-size="11" text-anchor="end")");
  });
}

Point Drawing::on_page(Point point) const {
  const Point offset = (point - corner_) * scale_;
  return {side_margin + offset.x, panel_bottom_ - offset.z};
}

void Drawing::path(std::string_view element, std::span<const Point> corners,
                   std::string_view style) {
  body_ += fmt::format("<{} {} points=\"", element, style);
  for (const Point& corner : corners)
    body_ += fmt::format("{:.1f},{:.1f} ", on_page(corner).x, on_page(corner).z);
  body_ += "\"/>\n";
}

void Drawing::polygon(std::span<const Point> corners, std::string_view style) {
  path("polygon", corners, style);
}

void Drawing::line(std::span<const Point> corners, std::string_view style) {
  path(R"(polyline fill="none")", corners, style);
}

void Drawing::dot(Point centre, std::string_view style) {
  body_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" {}/>\n", on_page(centre).x,
                       on_page(centre).z, style);
}

void Drawing::label(Point at, std::string_view words) {
  const Point place = on_page(at) + Point{0, -9};
  text(place, words, R"(text-anchor="middle" stroke="white" stroke-width="3" opacity="0.8")");
  text(place, words, R"(text-anchor="middle")");
}

void Drawing::text(Point at, std::string_view words, std::string_view style) {
  body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.z, style,
                       xml_text(words));
}

std::string Drawing::svg() const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="13" fill="#1f2933" stroke-linejoin="round">)"
      "\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n{2}</svg>\n",
      page_width, std::ceil(bottom_ + 24), body_);
}

}  // namespace grouser
