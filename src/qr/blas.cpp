#include <qr/detail/blas.hpp>
#include <trowel/core/spaces.hpp>

#include <dlfcn.h>
#include <KokkosBlas3_gemm.hpp>

#include <mutex>

namespace trowel::detail::qr {
namespace {
auto blas_matrix(double const* values, int rows, int cols, std::int64_t stride) {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  return Matrix(Matrix(const_cast<double*>(values), stride, cols), std::make_pair(0, rows), Kokkos::ALL);
}

struct OpenBlasThreads {
  int (*get)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  void (*set)(int) = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "openblas_set_num_threads"));
  std::mutex mutex;
  int holders = 0, saved = 1;
};

void hold_blas_threads(int change) {
  static OpenBlasThreads threads;
  if (on_gpu || !threads.get || !threads.set) return;
  std::lock_guard<std::mutex> const lock(threads.mutex);
  if (threads.holders == 0) threads.saved = threads.get();
  threads.holders += change;
  threads.set(threads.holders == 0 ? threads.saved : 1);
}
}  // namespace

bool has_blas() {
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  return true;
#else
  // Kokkos Kernels' own product is a launch, which a CPU thread cannot start from inside another.
  return on_gpu;
#endif
}

void update_by_blas(UpdateTask const& task) {
  // A CPU knows by now how many columns are live, which in a low front are few.
  int depth = panel_width;
  if (!on_gpu)
    while (depth > 0 && (*task.live >> (depth - 1) & 1) == 0) --depth;
  if (depth == 0) return;
  auto const target = blas_matrix(task.target, task.height, task.width, task.stride);
  auto const reflectors = blas_matrix(task.reflectors, depth, task.height, panel_width);
  auto const first = blas_matrix(task.products, depth, task.width, panel_width);
  auto const second =
      blas_matrix(task.products + std::int64_t{panel_width} * task.width, depth, task.width, panel_width);
  KokkosBlas::gemm("N", "N", 1.0, reflectors, target, 0.0, first);
  KokkosBlas::gemm("N", "N", 1.0, blas_matrix(task.triangle, depth, depth, panel_width), first, 0.0, second);
  KokkosBlas::gemm("T", "N", -1.0, reflectors, second, 1.0, target);
}

SingleThreadedBlas::SingleThreadedBlas() { hold_blas_threads(1); }

SingleThreadedBlas::~SingleThreadedBlas() { hold_blas_threads(-1); }
}  // namespace trowel::detail::qr
