#include <nlohmann/json.hpp>

#include "output.hpp"

namespace perftest {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const cunufft_plan_info& plan) {
  return {{"method", method_name(plan)},
          {"sort", plan.sort_engine != 0 ? Json(sort_names.at(plan.sort_engine)) : Json()},
          {"fft", plan.fft_engine != 0 ? Json(fft_names.at(plan.fft_engine)) : Json()},
          {"width", plan.kernel_width},
          {"upsampfac", plan.upsampfac},
          {"fine_grid", std::vector<int64_t>(plan.fine_grid, plan.fine_grid + plan.dim)},
          {"bin_size", std::vector<int64_t>(plan.bin_size, plan.bin_size + plan.dim)},
          {"batch_size", plan.batch_size},
          {"estimated_error", plan.estimated_error}};
}

Json describe(const Case& spec, const std::optional<Trial>& trial) {
  if (!trial) return nullptr;
  Json json{{"settings", trial->settings.name()},
            {"error", trial->error},
            {"first_makeplan_ms", 1e3 * trial->first_makeplan},
            {"first_setpts_ms", 1e3 * trial->first_setpts},
            {"setpts_ms", 1e3 * trial->setpts},
            {"execute_ms", 1e3 * trial->execute},
            {"points_per_second", points_per_second(spec, *trial)}};
  if (trial->plan) json["plan"] = describe(*trial->plan);
  return json;
}

Json describe(const PlanCost& cost) {
  return {{"makeplan_ms", 1e3 * cost.makeplan}, {"one_shot_ms", 1e3 * cost.one_shot}, {"bytes", cost.bytes}};
}

Json describe(const Case& spec, const Search& search) {
  Json json{{"allowed_error", search.allowed_error},
            {"fastest", describe(spec, search.fastest)},
            {"fastest_with_setpts", describe(spec, search.fastest_with_setpts)},
            {"trials", Json::array()},
            {"refusals", search.refusals}};
  for (const Trial& trial : search.trials) json["trials"].push_back(describe(spec, trial));
  return json;
}

Json describe(const Case& spec) {
  return {{"case", spec.name()},
          {"type", spec.type},
          {"modes", spec.modes},
          {"points", spec.points},
          {"precision", name(spec.precision)},
          {"tol", spec.tol},
          {"layout", name(spec.layout)},
          {"batch", spec.batch},
          {"kind", name(spec.kind)}};
}

Json describe(const Result& result) {
  const Case& spec = result.spec;
  Json json = describe(spec);
  json["error_bound"] = spec.error_bound();
  json["accurate"] = result.accurate();
  json["ours"] = describe(spec, result.ours);
  json["ours"].update(describe(result.cost));
  if (const auto& limit = result.limit) {
    json["limit"] = {{"traffic_ms", 1e3 * limit->traffic}, {"arithmetic_ms", 1e3 * limit->arithmetic}};
  }
  if (const auto& peer = result.peer) {
    json["peer"] = describe(spec, peer->search);
    json["peer"]["defaults"] = describe(spec, peer->defaults);
    if (peer->search.fastest_with_setpts) json["peer"]["fastest_with_setpts"].update(describe(peer->cost));
  }
  if (result.forced) json["forced"] = describe(spec, *result.forced);
  for (const Ratio& ratio : result.speedups()) json[ratio.name] = ratio.value;
  for (const Ratio& ratio : result.distances()) json[ratio.name] = ratio.value;
  return json;
}

Json describe(const Run& run) {
  Json json{{"settings", run.settings},
            {"setpts_ms", 1e3 * run.setpts},
            {"execute_ms", 1e3 * run.execute},
            {"error", run.error},
            {"accurate", run.accurate()}};
  if (run.grid_bytes) json["grid_bytes"] = *run.grid_bytes;
  if (run.bytes) json["bytes"] = *run.bytes;
  if (run.difference) json["difference"] = *run.difference;
  return json;
}

Json describe(const Study& study) {
  Json json = describe(study.spec);
  json["accurate"] = study.accurate();
  for (const Run& run : study.runs) json["runs"][run.label] = describe(run);
  if (!study.refusals.empty()) json["refusals"] = study.refusals;
  for (const Ratio& ratio : study.ratios) json[ratio.name] = ratio.value;
  return json;
}

template <class Outcome>
std::string document(const Device& device, const std::string& command, const std::vector<Outcome>& results) {
  Json json{{"device", device.name()},
            {"version", cunufft_version()},
            {"command", command},
            {"summary", Json::object()},
            {"results", Json::array()}};
  for (const Summary& summary : summarise(results)) {
    json["summary"][summary.name] = {{"geometric_mean", summary.geometric_mean},
                                     {"worst", summary.worst},
                                     {"worst_case", summary.worst_case},
                                     {"cases", summary.cases}};
  }
  for (const Outcome& result : results) json["results"].push_back(describe(result));
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const Device& device, const std::string& command, const std::vector<Result>& results) {
  return document(device, command, results);
}

std::string to_json(const Device& device, const std::string& command, const std::vector<Study>& studies) {
  return document(device, command, studies);
}

}  // namespace perftest
