#pragma once
#include <common/command_line.hpp>
#include <common/outputs.hpp>
#include <trowel/distributed/communicator.hpp>

#include <functional>

namespace trowel::examples {
/// As run_program, on all ranks that mpiexec started. The ranks of a node spread over its GPUs and share its
/// cores. Only rank 0 has a standard output. If `body` throws on any rank, all end with one line and
/// status 2.
int run_on_ranks(CommandLine& command_line, int argc, char** argv,
                 std::function<int(Communicator const&)> const& body);

/// Where `--output path` goes on several ranks, for write_pvtu: f.vtu becomes f.pvtu.
std::string pvtu_path(std::string const& path);

/// Whether `--output path` is one VTU file, for write_vtu: on one rank, unless the name ends in .pvtu.
inline bool writes_one_vtu(Communicator const& ranks, std::string const& path) {
  return ranks.size() == 1 && path != pvtu_path(path);
}

/// `others`, and then the files that `--output path` makes, with the piece of each rank.
std::vector<Output> vtk_outputs(Communicator const& ranks, std::string const& path,
                                std::vector<Output> others = {});
}  // namespace trowel::examples
