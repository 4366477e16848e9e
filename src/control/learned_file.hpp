// What policy and reflex files share: JSON that names its format and the robot it was learned for,
// and carries an example that must reproduce.
#pragma once

#include <functional>

#include "base/json.hpp"
#include "model/robot.hpp"
#include "nn/mlp.hpp"

namespace grouser {

struct LearnedFormat {
  static constexpr int max_depth = 16;  ///< Of the JSON.

  const char* noun;  ///< "policy" stands for the format "grouser-policy".
  int version;

  /// The file's text: its head, then the keys of `body`.
  [[nodiscard]] std::string write(std::string_view method, const Robot& robot,
                                  const Json& body) const;

  /// Checks the head, and calls `read_body` with the whole document. Whatever fails in either
  /// becomes an InputError that names `source`.
  void read(std::string_view text, const std::string& source, const Robot& robot,
            const std::function<void(const Json&)>& read_body) const;
};

/// Each field's value under its key. None may be text.
Json json_of(const std::vector<Field>& fields);

// These throw InputError.
float number_from(const Json& json, const char* name, float low, float high);
/// From the keys `sizes` and `parameters`.
Mlp mlp_from(const Json& json, bool activates_last = false);
/// `tolerance` allows for processors that round sums differently.
void check_example(const std::vector<float>& found, const Json& stored, float tolerance);

}  // namespace grouser
