#include "launcher/info/formats.h"

#include <nlohmann/json.hpp>

#include "launcher/installation.h"
#include "runtime/param/value.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard::info {
namespace {

using Type = Parameter::Type;

constexpr int label_width = 24;

std::string replaced(std::string_view text, char special, std::string_view replacement) {
  std::string result;
  for (const char letter : text) result += letter == special ? replacement : std::string_view(&letter, 1);
  return result;
}

std::string on_one_line(std::string_view text) { return replaced(text, '\n', "\\n"); }

std::string labelled(std::string_view label, std::string_view text) {
  return format("{:>{}}: {}\n", label, label_width, on_one_line(text));
}

std::string indented(std::string_view text) { return format("{:{}}  {}\n", "", label_width, text); }

std::string level_text(int level) {
  constexpr const char* audiences[] = {"user", "tuner", "dev"};
  constexpr const char* depths[] = {"basic", "detail", "all"};
  return format("{} {}/{}", level, audiences[(level - 1) / 3], depths[(level - 1) % 3]);
}

bool is_writable(const Entry& entry) { return entry.description().scope != Scope::startup; }

/// Open MPI quotes a value that holds the separator.
std::string field(std::string_view value) {
  return value.find(':') == std::string_view::npos ? on_one_line(value) : "\"" + on_one_line(value) + "\"";
}

std::string parsable_lines(const Entry& entry) {
  const Parameter::Description& description = entry.description();
  std::string text;
  const auto add = [&](std::string_view key, const auto& value) {
    text += format("mca:{}:{}:param:{}:{}:{}\n", entry.framework, entry.component, description.name, key, value);
  };
  add("value", field(entry.value()));
  add("source", on_one_line(entry.source()));
  add("status", is_writable(entry) ? "writeable" : "read-only");
  add("level", description.level);
  add("help", description.help);
  if (description.type == Type::boolean) {
    for (const char* choice : {"0:false", "1:true"}) add("enumerator:value", choice);
  }
  for (const auto& choice : description.choices) add("enumerator:value", format("{}:{}", choice.number, choice.name));
  add("deprecated", "no");
  add("type", entry.type());
  for (const std::string& synonym : entry.synonyms()) add("synonym:name", synonym);
  add("disabled", entry.selected ? "false" : "true");
  return text;
}

nlohmann::ordered_json typed(const Parameter::Description& description, const Parameter::Value& value) {
  if (description.type == Type::boolean) return value.number != 0;
  if (description.type == Type::integer || description.type == Type::size) return value.number;
  return value_text(description, value);
}

std::string cell(std::string_view text) { return replaced(replaced(text, '|', "\\|"), '<', "&lt;"); }

}  // namespace

std::string readable(const Report& report) {
  std::string text;
  for (const Fact& fact : report.facts) text += labelled(fact.label, fact.value);
  const auto mark = [](const Entry& entry) { return entry.selected ? "MCA" : "MCA (-)"; };
  for (const Entry& entry : report.components)
    text += labelled(format("{} {}", mark(entry), entry.framework), entry.component);
  for (const Entry& entry : report.parameters) {
    const Parameter::Description& description = entry.description();
    const std::string synonyms = entry.synonyms().empty() ? "" : ", synonyms: " + join(entry.synonyms());
    text += labelled(
        format("{} {} {}", mark(entry), entry.framework, entry.component),
        format("parameter \"{}\" (current value: \"{}\", data source: {}, level: {}, type: {}{})", description.name,
               entry.value(), entry.source(), level_text(description.level), entry.type(), synonyms));
    text += indented(description.help);
    if (description.type != Type::string) text += indented("Valid values: " + allowed_values(description));
  }
  return text;
}

std::string parsable(const Report& report) {
  std::string text;
  for (const Fact& fact : report.facts) text += format("{}:{}\n", fact.key, field(fact.value));
  for (const Entry& entry : report.components) {
    text +=
        format("mca:{}:{}:version:\"component:{}\"\n", entry.framework, entry.component, launcher::configured.version);
  }
  for (const Entry& entry : report.parameters) text += parsable_lines(entry);
  return text;
}

std::string json(const Report& report) {
  using Json = nlohmann::ordered_json;
  Json all = {{"summary", Json::object()}, {"components", Json::array()}, {"parameters", Json::array()}};
  for (const Fact& fact : report.facts) all["summary"][fact.key] = fact.value;
  for (const Entry& entry : report.components) {
    all["components"].push_back(
        {{"framework", entry.framework}, {"name", entry.component}, {"selected", entry.selected}});
  }
  for (const Entry& entry : report.parameters) {
    const Parameter::Description& description = entry.description();
    all["parameters"].push_back({{"name", description.name},
                                 {"framework", entry.framework},
                                 {"component", entry.component},
                                 {"value", typed(description, entry.parameter->value())},
                                 {"default", typed(description, description.default_value)},
                                 {"source", entry.source()},
                                 {"type", entry.type()},
                                 {"allowed", allowed_values(description)},
                                 {"level", description.level},
                                 {"help", description.help},
                                 {"synonyms", entry.synonyms()},
                                 {"writable", is_writable(entry)},
                                 {"selected", entry.selected}});
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string markdown(const Report& report) {
  std::string text;
  std::string_view framework;
  for (const Entry& entry : report.parameters) {
    if (std::exchange(framework, entry.framework) != entry.framework) {
      text +=
          format("\n### {}\n\n| Parameter | Default | Values | Level | Meaning |\n|---|---|---|---|---|\n", framework);
    }
    const Parameter::Description& description = entry.description();
    const std::string synonyms = entry.synonyms().empty() ? "" : ". Also `" + join(entry.synonyms(), "`, `") + "`";
    text += format("| `{}` | {} | {} | {} | {}{} |\n", description.name,
                   entry.default_value().empty() ? "" : "`" + entry.default_value() + "`",
                   cell(allowed_values(description)), description.level, cell(description.help), synonyms);
  }
  return text;
}

}  // namespace halyard::info
