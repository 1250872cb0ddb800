// Runs one Rust workload under Google Benchmark's Complexity(). google.rs is the other side.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <vector>

struct Workload {
  void* context;
  void (*prepare)(void* context, int64_t n);
  // Null if the input is shared between calls.
  void (*setup_each)(void* context);
  // After a setup_each, calls pause(state) before it drops the input.
  void (*run)(void* context, void (*pause)(void*), void* state);
};

namespace {

void Pause(void* state) { static_cast<benchmark::State*>(state)->PauseTiming(); }

void Measure(benchmark::State& state, const Workload* workload) {
  workload->prepare(workload->context, state.range(0));
  if (workload->setup_each) {
    workload->setup_each(workload->context);
    for (auto _ : state) {
      workload->run(workload->context, Pause, &state);
      workload->setup_each(workload->context);
      state.ResumeTiming();
    }
  } else {
    for (auto _ : state) workload->run(workload->context, Pause, &state);
  }
  state.SetComplexityN(state.range(0));
}

struct BestFit : benchmark::BenchmarkReporter {
  benchmark::BigO law = benchmark::oNone;

  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.report_big_o) law = run.complexity;
    }
  }
};

}  // namespace

// Returns the best fit as a model, or an empty string. Zero iterations leaves the count to the library.
extern "C" const char* best_fit(const Workload* workload, const int64_t* sizes, size_t size_count,
                                int64_t iterations) {
  char program[] = "scoreboard";
  char* argv[] = {program, nullptr};
  int argc = 1;
  benchmark::Initialize(&argc, argv);

  auto* family = benchmark::RegisterBenchmark("workload", Measure, workload)->Complexity();
  for (size_t i = 0; i < size_count; ++i) family->Arg(sizes[i]);
  if (iterations > 0) family->Iterations(iterations);

  BestFit reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  switch (reporter.law) {
    case benchmark::o1: return "1";
    case benchmark::oLogN: return "log n";
    case benchmark::oN: return "n";
    case benchmark::oNLogN: return "n log n";
    case benchmark::oNSquared: return "n^2";
    case benchmark::oNCubed: return "n^3";
    default: return "";
  }
}
