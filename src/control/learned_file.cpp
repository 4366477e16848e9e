#include "control/learned_file.hpp"

#include "base/error.hpp"

namespace grouser {
namespace {

constexpr int max_layers = 16;

Json figures_of(Robot robot) { return json_of(robot.physical_fields()); }

void check_robot(const Json& stored, const Robot& robot) {
  const Json& theirs = stored.at("figures");
  const Json ours = figures_of(robot);
  for (const Json* side : {&ours, &theirs}) {
    for (const auto& [key, value] : side->items()) {
      const Json trained = theirs.value(key, Json("absent"));
      const Json given = ours.value(key, Json("absent"));
      if (trained == given) continue;
      throw InputError(
          "learned for another robot: {} was {} in training (robot {}), but is {} now (robot {}). "
          "Pass the same figures with --robot, or run `grouser train` for these",
          key, to_text(trained), to_text(stored.at("name")), to_text(given), to_text(robot.name));
    }
  }
}

}  // namespace

std::string LearnedFormat::write(std::string_view method, const Robot& robot,
                                 const Json& body) const {
  Json file = {{"format", fmt::format("grouser-{}", noun)},
               {"version", version},
               {"method", method},
               {"robot", {{"name", robot.name}, {"figures", figures_of(robot)}}}};
  file.update(body);
  // One line a key keeps the head of the file readable, and the numbers compact.
  std::string text;
  for (const auto& [key, value] : file.items()) {
    text += fmt::format("{}  \"{}\": {}", text.empty() ? "{\n" : ",\n", key, to_text(value));
  }
  return text + "\n}\n";
}

void LearnedFormat::read(std::string_view text, const std::string& source, const Robot& robot,
                         const std::function<void(const Json&)>& read_body) const {
  try {
    const Json file = parse_json<Json>(text, max_depth);
    if (!file.is_object() || file.value("format", "") != fmt::format("grouser-{}", noun)) {
      throw InputError("not a Grouser {}", noun);
    }
    if (file.at("version") != version) {
      throw InputError("the format version is {}, and this Grouser reads version {}",
                       to_text(file.at("version")), version);
    }
    check_robot(file.at("robot"), robot);
    read_body(file);
  } catch (const Json::parse_error& error) {
    throw InputError("{}: {}: {}", source, error.byte > text.size() ? "cut short" : "not JSON",
                     reason_of(error));
  } catch (const Json::exception& error) {
    throw InputError("{}: not a whole {}: {}", source, noun, reason_of(error));
  } catch (const InputError& error) {
    throw InputError("{}: {}", source, error.what());
  }
}

Json json_of(const std::vector<Field>& fields) {
  Json figures = Json::object();
  for (const Field& field : fields) figures[field.key] = Json::parse(field.text());
  return figures;
}

float number_from(const Json& json, const char* name, float low, float high) {
  const auto value = json.get<float>();
  if (!(value >= low && value <= high))
    throw InputError("{} is {}; expected {} to {}", name, value, low, high);
  return value;
}

Mlp mlp_from(const Json& json, bool activates_last) {
  std::vector<int> sizes;
  sizes.reserve(max_layers);
  for (const Json& size : json.at("sizes"))
    sizes.push_back(static_cast<int>(number_from(size, "a layer's width", 1, max_layer_width)));
  if (sizes.size() > max_layers) throw InputError("a network has more than {} layers", max_layers);
  Mlp mlp(sizes, activates_last);
  const auto parameters = json.at("parameters").get<std::vector<float>>();
  if (parameters.size() != mlp.parameters().size()) {
    throw InputError("a network has {} parameters, but its sizes call for {}", parameters.size(),
                     mlp.parameters().size());
  }
  std::ranges::copy(parameters, mlp.parameters().begin());
  return mlp;
}

void check_example(const std::vector<float>& found, const Json& stored, float tolerance) {
  const auto close = [&](float a, float b) { return abs(a - b) <= tolerance * (1 + abs(b)); };
  if (!std::ranges::equal(found, stored.get<std::vector<float>>(), close)) {
    throw InputError("fails its self-check: the example gives {}, but the file says {:.400}",
                     to_text(found), to_text(stored));
  }
}

}  // namespace grouser
