#pragma once
#include <mesh/detail/elements.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace trowel::detail {
/// A box of bricks inside a Box; it may be empty.
struct Bricks {
  std::array<int, 3> first, count;
};

/// The arguments of `box_mesh`, checked, from which any part of the mesh can be made.
class Box {
 public:
  Box(CellType type, std::array<int, 3> divisions, std::array<double, 3> lower, std::array<double, 3> upper);

  Bricks all() const { return {{0, 0, 0}, divisions_}; }
  MeshSize size(Bricks const& bricks) const;
  Mesh mesh(Bricks const& bricks) const;

  /// The numbers that the cells and the nodes of `mesh(bricks)` have in `mesh(all())`.
  std::vector<std::int64_t> cell_numbers(Bricks const& bricks) const;
  std::vector<std::int64_t> node_numbers(Bricks const& bricks) const;

 private:
  std::array<int, 3> points(Bricks const& bricks) const;
  bool lacks_centres() const { return type_ == CellType::quad8 || type_ == CellType::hex20; }

  CellType type_;
  basis::ReferenceCell const& cell_;
  std::array<int, 3> divisions_;
  std::array<double, 3> lower_, upper_;
  /// The nodes of the cells of the first brick.
  std::vector<std::vector<std::array<int, 3>>> pattern_;
};
}  // namespace trowel::detail
