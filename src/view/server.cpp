#include "view/server.hpp"

#include <httplib.h>

#include <cstring>
#include <future>

#include "base/error.hpp"
#include "base/files.hpp"
#include "io/log_file.hpp"
#include "view/drawing.hpp"
#include "view/page.hpp"
#include "view/scene.hpp"

namespace grouser {
namespace {

namespace fs = std::filesystem;

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t max_request = 1024;  // Bytes.
constexpr int keep_alive_timeout = 1;      // s; an idle connection delays the exit by this long.
constexpr std::chrono::milliseconds stop_poll_period(20);
constexpr int max_vertices = 200'000;
/// With the charset the library leaves it uncompressed, which for a tick is far quicker.
constexpr const char* json_type = "application/json; charset=utf-8";

/// Another site's page has another origin, and a name that was rebound to loopback another host.
/// The port is free, so that a tunnel works.
bool is_own(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.rfind(':'));
  if (name != loopback && name != "localhost") return false;
  return request.method != "POST" || request.get_header_value("Origin") == "http://" + host;
}

std::optional<Controls> controls_of(const Json& message) {
  if (!message.contains("speed")) return std::nullopt;
  const auto direction = [&](End end) {
    const float way = message.at("flippers").at(end);
    return (way > 0) - (way < 0);
  };
  return Controls{message.at("speed"),
                  message.at("automatic"),
                  message.at("reflex"),
                  {direction(front), direction(rear)}};
}

/// Takes the first free name, so that not even two programs at once share one.
fs::path save_log(const Log& log, const fs::path& folder) {
  if (log.empty()) throw InputError("there is nothing to save yet");
  std::error_code ignored;  // Opening the file reports it.
  fs::create_directories(folder, ignored);
  for (int number = 1;; ++number) {
    fs::path path = (folder / fmt::format("play-{}.csv", number)).lexically_normal();
    std::FILE* const file = std::fopen(path.c_str(), "wx");
    if (file == nullptr && errno == EEXIST) continue;
    if (file == nullptr)
      throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
    std::fclose(file);
    try {
      write_file(path, log_to_csv(log));
    } catch (const InputError&) {
      fs::remove(path, ignored);
      throw;
    }
    return path;
  }
}

/// The page cannot retry after the program ends, so a failure falls back to the temporary
/// directory.
std::string save_log_on_exit(const Log& log, const fs::path& directory) {
  try {
    return fmt::format("Saved the drive as {}", save_log(log, directory).string());
  } catch (const InputError& error) {
    return fmt::format("warning: {}; saved the drive as {}", error.what(),
                       save_log(log, fs::temp_directory_path()).string());
  }
}

Json setup_json(const Playground& playground, const ServerSettings& settings) {
  Json setup = {{"robot", robot_json(playground.robot())},
                {"robot_flag", settings.robot},
                {"controller", playground.has_controller() ? Json(settings.controller) : Json()},
                {"reflex", playground.has_reflex() ? Json(settings.reflex) : Json()}};
  for (const CourseSource& course : playground.courses())
    setup["courses"].push_back({{"name", course.name}, {"random", !course.fixed}});
  return setup;
}

/// With the course too, unless the page has that of this run.
Json state_json(const Playground& playground, int known_run) {
  constexpr std::array phases = {"driving", "finished", "fallen", "diverged"};
  const Moment& moment = playground.moment();
  Json state = {{"run", playground.run()},
                {"phase", phases[static_cast<int>(playground.phase())]},
                {"frame", frame_of(moment, 0)},
                {"scan", moment.perceived.empty() ? Json() : scan_json(moment)},
                {"state", word_of(moment.decision.status())},
                {"reason", word_of(moment.decision.reason)},
                {"logged_seconds", playground.log().size() * physics_step},
                {"log_full", playground.log().size() >= Playground::max_rows},
                {"falls", playground.falls()}};
  if (known_run != playground.run()) {
    const Scenario& scenario = playground.scenario();
    const Course& course = *scenario.course;
    constexpr float beyond = 200;  // m
    state["scene"] = {
        {"course", playground.course()},
        {"start", millimetres(scenario.lines.start)},
        {"finish", millimetres(scenario.lines.finish)},
        {"ground", points_json(ground_between(course, course.first().x - beyond,
                                              course.last().x + beyond, max_vertices))}};
  }
  return state;
}

Json act(Playground& playground, const ServerSettings& settings, const std::string& path,
         const Json& message) {
  if (path == "/start") {
    playground.start(message.at("course"), message.at("anew"));
    return Json::object();
  }
  if (path == "/save") {
    Json saved = {{"file", save_log(playground.log(), settings.log_folder).string()},
                  {"falls", playground.falls()}};
    playground.clear_log();
    return saved;
  }
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  playground.advance(std::chrono::duration<Seconds>(now).count(), controls_of(message));
  return state_json(playground, message.at("run"));
}

}  // namespace

void serve_playground(Playground& playground, const ServerSettings& settings,
                      const std::function<void(const std::string&)>& notify,
                      const std::function<bool()>& is_stop_requested) {
  const std::string page = make_page("play", to_text(setup_json(playground, settings)));
  std::mutex mutex;
  // The guard is here, where the body has been read. Before that, a refused body would be taken for
  // the next request.
  const auto answer = [&](const httplib::Request& request, httplib::Response& response) {
    const auto refuse = [&](int status, const std::string& cause) {
      response.status = status;
      response.set_content(to_text({{"error", cause}}), json_type);
    };
    if (!is_own(request)) return refuse(403, "only the page at 127.0.0.1 or localhost may ask");
    if (request.method != "POST") return response.set_content(page, "text/html; charset=utf-8");
    try {
      if (request.body.size() > max_request) return refuse(413, "the request is too long");
      const Json message = parse_json<Json>(request.body, 2);
      const std::scoped_lock lock(mutex);
      response.set_content(to_text(act(playground, settings, request.path, message)), json_type);
    } catch (const Json::exception& error) {
      refuse(400, reason_of(error));
    } catch (const InputError& error) {
      refuse(400, error.what());
    }
  };

  httplib::Server server;
  server.Get("/", answer).Post("/(tick|start|save)", answer);
  server.set_default_headers({{"Cache-Control", "no-store"}, {"X-Frame-Options", "DENY"}});
  server.set_payload_max_length(max_request);
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(10'000);
  server.set_keep_alive_timeout(keep_alive_timeout);
  // By default the library would share a port with another program that serves on it.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const int port = settings.port == 0 ? server.bind_to_any_port(loopback) : settings.port;
  if (port < 0 || (settings.port != 0 && !server.bind_to_port(loopback, port)))
    throw InputError("cannot listen on port {}: {}", settings.port, std::strerror(errno));
  notify(fmt::format("Open http://{}:{}/ in a browser. Ctrl-C saves the drive and exits.", loopback,
                     port));

  const auto listener = std::async(std::launch::async, [&] { server.listen_after_bind(); });
  // `stop` has no effect before the server runs, and the library asserts if it is called twice.
  while (listener.wait_for(stop_poll_period) == std::future_status::timeout) {
    if (!is_stop_requested() || !server.is_running()) continue;
    server.stop();
    break;
  }
  // Open connections may last a while longer, and the save does not wait for them.
  const std::scoped_lock lock(mutex);
  if (!playground.has_operator_input()) return;
  notify(save_log_on_exit(playground.log(), settings.log_folder));
  playground.clear_log();
}

}  // namespace grouser
