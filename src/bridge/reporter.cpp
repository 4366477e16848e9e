#include "bridge/reporter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bridge/base_command.hpp"

namespace grouser::bridge {
namespace {

using Diagnostic = ros::DiagnosticStatus;

constexpr Seconds patience = 1;       // Without a usable message, an input is awaited.
constexpr Seconds repeat_after = 10;  // For a line that differs only in its numbers.

std::string without_digits(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return text;
}

}  // namespace

Diagnostic Reporter::status_of_input(const Channel& channel, const Moment& now) {
  const Health health = board_.health(channel.topic);
  const std::string where = fmt::format("{} on {}", channel.label, channel.name);
  const Seconds wait = channel.topic >= Topic::cloud
                           ? std::max<Seconds>(patience, board_.settings().perception.max_age)
                           : patience;
  const bool refusing = now.steady - health.last_refused < 2 * wait;
  Diagnostic status = {
      Diagnostic::ok,
      channel.name,
      health.used == 0 ? "" : "hearing " + where,
      "",
      {{"used", fmt::to_string(health.used)}, {"refused", fmt::to_string(health.refused)}}};
  const bool needed = is_needed(channel.topic);
  if ((needed && now.steady - health.last_used > wait) ||
      (channel.topic == Topic::command && health.used == 0)) {
    status.level = needed ? Diagnostic::error : Diagnostic::warn;
    status.message = fmt::format("waiting for {}{}{}", where, refusing ? ": " : "",
                                 refusing ? health.problem : "");
  } else if (refusing) {
    status.level = Diagnostic::warn;
    status.message = fmt::format("refused a message on {}: {}", channel.name, health.problem);
  } else if (channel.topic == Topic::joints) {
    const std::vector<std::string> awaited = board_.lock()->awaited_joints;
    if (awaited.empty()) return status;
    status.level = Diagnostic::error;
    status.message = fmt::format("waiting for {} on {}", fmt::join(awaited, ", "), channel.name);
  } else if (channel.topic == Topic::enable && board_.lock()->enable_ignored) {
    status.level = Diagnostic::warn;
    status.message = fmt::format(
        "{} says true, but the flippers stay manual: send false, and then true", channel.name);
  }
  return status;
}

Diagnostic Reporter::status_of_wiring(std::span<const Endpoint> graph, const Moment& now) const {
  Diagnostic status = {Diagnostic::ok, "wiring", "", ""};
  if (now.steady - start_ < discovery_time) return status;
  std::vector<Channel> channels = board_.channels();
  std::erase_if(channels, [&](const Channel& one) { return dry_run_ && is_order(one.topic); });
  std::vector<std::string> texts;
  for (const Finding& finding : judge_wiring(board_.settings(), channels, graph)) {
    texts.push_back(finding.text);
    status.level =
        std::max(status.level,
                 finding.level == Finding::Level::fault ? Diagnostic::error : Diagnostic::warn);
  }
  status.message = texts.empty() ? "the topics match" : fmt::to_string(fmt::join(texts, "; "));
  return status;
}

Diagnostic Reporter::status_of_drive() {
  const Decision decision = board_.lock()->decision;
  const Status state = decision.status();
  const bool calm = state == Status::driving || decision.reason == Reason::no_operator;
  const float speed_limit = compute_speed_limit(board_.settings().base.max_deceleration);
  const std::string limit_text =
      speed_limit < board_.robot().tracks.max_speed
          ? fmt::format(", at most {:.2f} m/s for base.max_deceleration_m_s2", speed_limit)
          : "";
  return {state == Status::fault ? Diagnostic::error : (calm ? Diagnostic::ok : Diagnostic::warn),
          "drive",
          fmt::format("mode: {}{}{}", mode_of(decision), limit_text, dry_run_ ? " (dry run)" : ""),
          "",
          {{"speed", fmt::to_string(decision.command.speed)},
           {"turn", fmt::to_string(decision.command.turn)}}};
}

std::vector<std::string> Reporter::run(const Instant& instant, std::span<const Endpoint> graph) {
  const Moment now = board_.moment(instant);
  ros::DiagnosticArray array = {{ros::Time::of(now.ros)}};
  for (const Channel& channel : board_.channels()) {
    if (is_input(channel.topic)) array.status.push_back(status_of_input(channel, now));
  }
  array.status.push_back(status_of_wiring(graph, now));
  array.status.push_back(status_of_drive());

  std::vector<std::string> lines;
  for (Diagnostic& status : array.status) {
    status.name = fmt::format("{}: {}", board_.settings().node.name, status.name);
    status.hardware_id = board_.robot().name;
    status.message = printable(status.message);
    Said& said = said_[status.name];
    if (status.message.empty() || status.message == said.text) continue;
    if (without_digits(status.message) == without_digits(said.text) &&
        now.steady - said.time < repeat_after) {
      continue;
    }
    said = {status.message, now.steady};
    lines.push_back(status.message);
  }
  send_(Topic::diagnostics, ros::encode(std::move(array)));
  return lines;
}

}  // namespace grouser::bridge
