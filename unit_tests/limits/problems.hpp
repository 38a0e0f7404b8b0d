// Small pieces of physics, which the sources share so that their kernels are compiled once.
#pragma once
#include <support/support.hpp>
#include <trowel/ad.hpp>
#include <trowel/dg.hpp>
#include <trowel/distributed.hpp>
#include <trowel/fem.hpp>
#include <trowel/io.hpp>
#include <trowel/materials.hpp>
#include <trowel/mesh.hpp>
#include <trowel/qr.hpp>

#include <unistd.h>

#include <filesystem>

namespace trowel::test {
using Numbers = std::vector<double>;

/// -div grad u + u = 0
struct Screened {
  template <class T>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, 3> const& p) const {
    return fem::Terms{p.grad_u, -p.u};
  }
};

/// A gas at a pressure of 1, whose density 2 + x + y moves along x at the speed 1.
struct Slope {
  KOKKOS_FUNCTION dg::Values<4> operator()(Real3 const& x, double time) const {
    return dg::Euler<2>{}.conserved(2 + x.x - time + x.y, {1, 0, 0}, 1);
  }
};

/// A new folder, which is removed with its files.
struct Folder {
  std::filesystem::path path = testing::TempDir() + "trowel-limits-" + std::to_string(getpid());

  Folder() { std::filesystem::create_directory(path); }
  Folder(Folder const&) = delete;
  Folder& operator=(Folder const&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::string file(char const* name) const { return path / name; }
};
}  // namespace trowel::test
