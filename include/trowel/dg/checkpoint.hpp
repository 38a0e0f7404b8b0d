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
/// Waits for `queue`. Across ranks it is collective: each writes its part of the one file, whose bytes do not
/// depend on their number. The time, the steps and the note are rank 0's.
/// \throws InvalidArgument if `u` does not have the tree's elements, Error if the file cannot be written.
void write_checkpoint(Queue const& queue, std::string const& path, Checkpoint const& checkpoint);

/// Each rank reads its own part, however many wrote the file. Allocates, and waits for `queue`.
/// \throws ParseError if the file cannot be read, or is cut short, damaged or of another format version.
Checkpoint read_checkpoint(Queue const& queue, Communicator const& communicator, std::string const& path);
inline Checkpoint read_checkpoint(Queue const& queue, std::string const& path) {
  return read_checkpoint(queue, Communicator(), path);
}
}  // namespace trowel::dg
