#pragma once
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/tree.hpp>

#include <string>

namespace trowel::dg {
/// All that a run needs in order to go on to the same bits.
struct Checkpoint {
  Tree tree;
  State u;
  double time = 0;
  std::int64_t steps = 0;
  std::string note = {};  ///< the caller's own, such as a description of the problem
};

/// The file appears whole or not at all: after a failure or an interruption an earlier one is as it was.
/// Waits for `queue`.
/// \throws InvalidArgument if `u` does not have the tree's elements, Error if the file cannot be written.
void write_checkpoint(Queue const& queue, std::string const& path, Checkpoint const& checkpoint);

/// Allocates, and waits for `queue`.
/// \throws ParseError if the file is cut short, damaged or of another format version, Error if it cannot be
/// read.
Checkpoint read_checkpoint(Queue const& queue, std::string const& path);
}  // namespace trowel::dg
