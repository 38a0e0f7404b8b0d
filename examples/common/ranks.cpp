#include <common/launched_ranks.hpp>
#include <common/program.hpp>
#include <common/ranks.hpp>
#include <trowel/core/machine.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <thread>

namespace trowel::examples {
namespace {
#if TROWEL_HAS_MPI
/// Gives this rank its GPU and its share of the node's cores, unless the user has chosen them.
void share_node(CommandLine& command_line) {
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle);
  Communicator const node(handle);
  MPI_Comm_free(&handle);

  std::vector<std::string>& flags = command_line.kokkos_arguments();
  bool const chooses_device = std::any_of(flags.begin() + 1, flags.end(), [](std::string const& flag) {
    return flag.find("device") != std::string::npos;
  });
  if (int const gpus = visible_gpu_count(); gpus > 1 && !chooses_device)
    flags.push_back("--kokkos-device-id=" + std::to_string(node.rank() % gpus));
#ifdef KOKKOS_ENABLE_OPENMP
  int const share = static_cast<int>(std::thread::hardware_concurrency()) / node.size();
  if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
#endif
}

/// Where the ranks meet at the end, to report one failure of many. A rank that fails alone finds nobody
/// there, since the others wait for its messages.
class Roll {
 public:
  explicit Roll(Communicator const& ranks) : ranks_(ranks) { MPI_Comm_dup(ranks.mpi(), &comm_); }

  int finish(CommandLine const& command_line, Outcome const& outcome) const {
    int first_failed = outcome.failure ? ranks_.rank() : ranks_.size(), all_came = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm_, &request);
    // Higher ranks are more patient, so that the lowest speaks.
    double const deadline = MPI_Wtime() + 2 + 2.0 * ranks_.rank() / ranks_.size();
    while (MPI_Test(&request, &all_came, MPI_STATUS_IGNORE) == MPI_SUCCESS && !all_came) {
      if (outcome.failure && MPI_Wtime() > deadline) MPI_Abort(ranks_.mpi(), speak(command_line, outcome));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (first_failed == ranks_.size()) return outcome.status;
    return first_failed == ranks_.rank() ? speak(command_line, outcome) : bad_input_status;
  }

 private:
  int speak(CommandLine const& command_line, Outcome const& outcome) const {
    std::string const place = ranks_.rank() > 0 ? "rank " + std::to_string(ranks_.rank()) + ": " : "";
    return command_line.refuse(place + outcome.failure.value_or(""));
  }

  Communicator ranks_;
  MPI_Comm comm_ = MPI_COMM_NULL;
};
#endif
}  // namespace

int run_on_ranks(CommandLine& command_line, int argc, char** argv,
                 std::function<int(Communicator const&)> const& body) {
  LaunchedRanks const launched;
  Communicator const ranks = launched.communicator();
  auto const on_ranks = [&] { return body(ranks); };
#if TROWEL_HAS_MPI
  if (ranks.size() > 1) {
    if (ranks.rank() > 0 && !std::freopen("/dev/null", "w", stdout)) return bad_input_status;
    Roll const roll(ranks);
    std::optional<Outcome> const early = command_line.parse(argc, argv);
    if (early) return roll.finish(command_line, *early);
    share_node(command_line);
    return roll.finish(command_line, run_with_kokkos(command_line, on_ranks));
  }
#endif
  return run_program(command_line, argc, argv, on_ranks);
}

std::string pvtu_path(std::string const& path) {
  std::filesystem::path name = path;
  bool const has_vtk_ending = name.extension() == ".vtu" || name.extension() == ".pvtu";
  return has_vtk_ending ? name.replace_extension(".pvtu").string() : path + ".pvtu";
}

std::vector<Output> vtk_outputs(Communicator const& ranks, std::string const& path,
                                std::vector<Output> others) {
  bool const has_pieces = !path.empty() && !writes_one_vtu(ranks, path);
  others.push_back({"--output", has_pieces ? pvtu_path(path) : path});
  std::string const stem = std::filesystem::path(others.back().path).replace_extension().string();
  for (int rank = 0; has_pieces && rank < ranks.size(); ++rank)
    others.push_back({"--output", stem + "_" + std::to_string(rank) + ".vtu"});
  return others;
}
}  // namespace trowel::examples
