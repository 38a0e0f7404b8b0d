#include "fuzzing.hpp"

#include <trowel/core/memory.hpp>
#include <trowel/dg/checkpoint.hpp>

#include <cstdlib>
#include <fstream>

/// Writes a checkpoint of each dimension into the current folder, as a start for the corpus.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace trowel;
  Kokkos::initialize();
  std::atexit([] { Kokkos::finalize(); });
  Queue const queue;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    dg::Tree const tree = dg::Tree(queue, {dimension}, 1).refined(queue, {{0, 0, 0}, {0.5, 0.5, 0.5}});
    dg::State const u("u", tree.element_count(), 1, 1);
    dg::write_checkpoint(queue, "seed" + std::to_string(dimension), {tree, u, 0.5, 7, "a note"});
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace trowel;
  return fuzz::read_or_refuse(data, size, [](std::string_view content) {
    std::ofstream("input", std::ios::binary) << content;
    dg::Checkpoint const checkpoint = dg::read_checkpoint(Queue(), "input");
    fuzz::require(checkpoint.u.extent_int(0) == checkpoint.tree.element_count(), "each element has a state");
  });
}
