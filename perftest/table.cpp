#include <cstdio>

#include "format.hpp"
#include "output.hpp"

namespace perftest {
namespace {

constexpr const char* row_layout = "  %-44s %9s %9s %9s %9s %9s %9s %8s %8s\n";
constexpr const char* run_layout = "  %-22s %9s %9s %9s %9s %9s %10s  %s\n";

std::string milliseconds(double seconds) { return format(seconds < 1 ? "%.3f" : "%.0f", 1e3 * seconds); }

std::string mebibytes(std::optional<int64_t> bytes) {
  return bytes ? format("%.1f", static_cast<double>(*bytes) / (1 << 20)) : "";
}

/// The columns that come from a plan's cost are blank without one.
void print_row(const std::string& label, const Case& spec, const Trial& trial,
               const PlanCost* cost = nullptr) {
  const bool full = cost != nullptr;
  std::printf(row_layout, label.c_str(), milliseconds(trial.first_makeplan).c_str(),
              full ? milliseconds(cost->makeplan).c_str() : "", milliseconds(trial.setpts).c_str(),
              milliseconds(trial.execute).c_str(), full ? milliseconds(cost->one_shot).c_str() : "",
              format("%.2e", points_per_second(spec, trial)).c_str(),
              full ? mebibytes(cost->bytes).c_str() : "", format("%.1e", trial.error).c_str());
}

/// The best settings for execute and, where they differ, for setpts and execute.
void print_search(const std::string& who, const Case& spec, const Search& search, const PlanCost* cost) {
  if (!search.fastest || !search.fastest_with_setpts) {
    std::printf("  %s no settings were accurate\n", who.c_str());
    for (const std::string& refusal : search.refusals) std::printf("    %s\n", refusal.c_str());
    return;
  }
  const std::string fastest = search.fastest->settings.name();
  const std::string with_setpts = search.fastest_with_setpts->settings.name();
  if (fastest != with_setpts) print_row(who + " " + fastest, spec, *search.fastest);
  print_row(who + " " + with_setpts, spec, *search.fastest_with_setpts, cost);
}

void print_ratios(const std::vector<Ratio>& ratios) {
  for (const Ratio& ratio : ratios) std::printf("  %s %.2fx", ratio.name.c_str(), ratio.value);
}

}  // namespace

std::string method_name(const cunufft_plan_info& plan) {
  switch (plan.method) {
    case CUNUFFT_METHOD_GLOBAL_MEMORY:
      return plan.sorted != 0 ? "GM-sort" : "GM";
    case CUNUFFT_METHOD_SHARED_MEMORY:
      return "SM";
    case CUNUFFT_METHOD_REGISTER_WINDOW:
      return plan.tensor_cores != 0 ? "RW-tensor" : "RW";
    case CUNUFFT_METHOD_DIRECT:
      return "direct";
    default:
      return format("method %d", plan.method);
  }
}

std::string plan_name(const cunufft_plan_info& plan) {
  if (plan.method == CUNUFFT_METHOD_DIRECT) return method_name(plan);
  std::string text = format("%s w=%d %s", method_name(plan).c_str(), plan.kernel_width,
                            shape_name({plan.fine_grid, static_cast<size_t>(plan.dim)}).c_str());
  if (plan.sort_engine != 0) text += " " + sort_names.at(plan.sort_engine);
  if (plan.fft_engine != 0) text += " " + fft_names.at(plan.fft_engine);
  return text;
}

void print_heading(const Device& device, const std::vector<Result>&) {
  std::printf("Device: %s\n\n", device.name().c_str());
  std::printf(row_layout, "Times in ms", "1st plan", "makeplan", "setpts", "execute", "one-shot", "points/s",
              "MiB", "error");
}

void print_heading(const Device& device, const std::vector<Study>&) {
  std::printf("Device: %s\n\n", device.name().c_str());
  std::printf(run_layout, "Times in ms", "setpts", "execute", "grid MiB", "MiB", "error", "difference",
              "settings");
}

void print_result(const Result& result) {
  const Case& spec = result.spec;
  std::printf("%s\n", spec.name().c_str());
  print_row(plan_name(result.plan), spec, result.ours, &result.cost);
  if (!result.accurate()) std::printf("  INACCURATE: the error should be at most %.1e\n", spec.error_bound());
  if (result.forced) print_search("forced:", spec, *result.forced, nullptr);
  if (const auto& peer = result.peer) {
    if (peer->defaults) print_row("peer: defaults", spec, *peer->defaults);
    print_search("peer tuned:", spec, peer->search, &peer->cost);
  }
  if (const auto& limit = result.limit) {
    std::printf("  limit %.3g ms (%s)", 1e3 * limit->seconds(),
                limit->traffic > limit->arithmetic ? "traffic" : "arithmetic");
  }
  print_ratios(result.distances());
  print_ratios(result.speedups());
  if (!result.distances().empty() || !result.speedups().empty()) std::printf("\n");
  std::fflush(stdout);
}

void print_result(const Study& study) {
  std::printf("%s\n", study.spec.name().c_str());
  for (const Run& run : study.runs) {
    std::printf(run_layout, run.label.c_str(), milliseconds(run.setpts).c_str(),
                milliseconds(run.execute).c_str(), mebibytes(run.grid_bytes).c_str(),
                mebibytes(run.bytes).c_str(), format("%.2e", run.error).c_str(),
                run.difference ? format("%.1e", *run.difference).c_str() : "", run.settings.c_str());
    if (run.accurate()) continue;
    std::printf("  INACCURATE: the error should be from %.3g to %.3g\n", run.least_error, run.most_error);
  }
  for (const std::string& refusal : study.refusals) std::printf("  %s\n", refusal.c_str());
  print_ratios(study.ratios);
  if (!study.ratios.empty()) std::printf("\n");
  std::fflush(stdout);
}

void print_summary(const std::vector<Summary>& summaries) {
  if (!summaries.empty()) std::printf("\n");
  for (const Summary& summary : summaries) {
    std::printf("%s: geometric mean %.2fx over %d cases, worst %.2fx (%s)\n", summary.name.c_str(),
                summary.geometric_mean, summary.cases, summary.worst, summary.worst_case.c_str());
  }
}

}  // namespace perftest
