#include "workload/standard_workloads.hpp"

#include "core/json.hpp"

namespace segkit::harness {
namespace {

const Node& get_length_definitions() {
  static const Node definitions = parse_json(R"([
    {"name": "const1", "kind": "constant", "length": 1},
    {"name": "const4", "kind": "constant", "length": 4},
    {"name": "const32", "kind": "constant", "length": 32},
    {"name": "const256", "kind": "constant", "length": 256},
    {"name": "const4096", "kind": "constant", "length": 4096},
    {"name": "const1M", "kind": "constant", "length": "2^20"},
    {"name": "single", "kind": "constant", "length": "items"},
    {"name": "uniform64", "kind": "uniform", "min": 1, "max": 64},
    {"name": "lognormal", "kind": "lognormal", "mu": 4, "sigma": 1.5},
    {"name": "pareto", "kind": "pareto", "alpha": 1.1, "max": "items/8"},
    {"name": "giants", "kind": "mixture", "parts": [
      {"kind": "uniform", "min": 1, "max": 15},
      {"kind": "constant", "length": "items/8", "every": "items/128"}]},
    {"name": "empty90", "kind": "uniform", "min": 1, "max": 64, "empty": 0.9}
  ])",
                                             "the standard workloads");
  return definitions;
}

/// From a name such as "zipf_100".
Node define_keys(const std::string& name) {
  const auto words = split(name, "_");
  return parse_json(R"({"name": ")" + name + R"(", "kind": ")" + std::string(words[0]) +
                        R"(_keys", "num_keys": )" + std::string(words[1]) + "}",
                    "the standard workloads");
}

Node define_signed_keys(const std::string& bits) {
  return parse_json(R"({"name": "random)" + bits + R"(", "kind": "signed_keys", "bits": )" + bits + "}",
                    "the standard workloads");
}

}  // namespace

std::vector<std::string> list_standard_length_workloads() {
  std::vector<std::string> names;
  for (const Node& definition : get_length_definitions().get_list())
    names.push_back(definition.at("name").text);
  return names;
}

std::vector<std::string> list_standard_key_workloads(std::span<const int> counts) {
  std::vector<std::string> names;
  for (const char* skew : {"uniform_", "zipf_"}) {
    for (const int count : counts) names.push_back(skew + std::to_string(count));
  }
  return names;
}

std::vector<Node> make_standard_definitions() {
  std::vector<Node> definitions = get_length_definitions().children;
  for (const std::string& name : list_standard_key_workloads()) definitions.push_back(define_keys(name));
  for (const char* bits : {"32", "64"}) definitions.push_back(define_signed_keys(bits));
  return definitions;
}

}  // namespace segkit::harness
