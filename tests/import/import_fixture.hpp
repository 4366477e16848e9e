// Runs `import course` on generated terrain.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/random.hpp"
#include "import/course_import.hpp"
#include "model/course_file.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"
#include "terrain_files.hpp"

namespace grouser {

using Given = std::vector<Entry>;

inline Entry flag(const std::string& key, const std::string& value) { return {key, value, ""}; }
inline Given line(const std::string& from, const std::string& to) {
  return {flag("from", from), flag("to", to)};
}

struct Imported {
  Course course;
  std::string csv;
  std::string svg;
};

inline Imported import_file(const std::string& path, Given given) {
  const Scratch folder;
  CourseImport import;
  given.push_back(flag("out", folder / "course.csv"));
  apply(given, import.fields(), "");
  EXPECT_THAT(import.run(path), HasSubstr("course.svg"));
  return {parse_course(folder.read("course.csv"), "course"), folder.read("course.csv"),
          folder.read("course.svg")};
}

inline Imported import(const std::string& name, const std::string& bytes, const Given& given = {}) {
  const Scratch folder;
  return import_file(folder.write(name, bytes), given);
}

inline std::string refusal_of(const std::string& name, const std::string& bytes,
                              const Given& given = {}) {
  return error_of([&] { import(name, bytes, given); });
}

/// Treads of 0.3 m and risers of 0.15 m, from x = 1 to a landing at x = 2.5.
inline double stairs(double x) { return 0.15 * std::clamp(std::floor((x - 0.7) / 0.3), 0., 6.); }

/// The greatest error, `slack` or more from any riser.
inline double error_from_stairs(const Course& course, double slack) {
  double worst = 0;
  for (int i = 10; i < 290; ++i) {
    const double x = 0.01 * i;
    if (stairs(x - slack) == stairs(x + slack))
      worst = std::max(worst, std::abs(course.height_at(x) - stairs(x)));
  }
  return worst;
}

inline Points stair_mesh(double thickness = 9, double gap = 0) {
  Points corners;
  for (int step = 0; step < 6; ++step) {
    const double top = 0.15 * (step + 1);
    add_box(corners, {1 + 0.3 * step, -0.5, std::max(top - thickness, 0.)},
            {step == 5 ? 3.2 : 1.3 + 0.3 * step - gap, 0.5, top});
  }
  return corners;
}

inline Points stair_cloud(int count, Position origin = {0, 0, 0}) {
  Random random(1);
  Points points;
  for (int i = 0; i < count; ++i) {
    const double x = random.uniform(0, 3);
    points.push_back(origin +
                     Position{x, random.uniform(-0.4, 0.4), stairs(x) + 0.003 * random.normal()});
  }
  return points;
}

}  // namespace grouser
