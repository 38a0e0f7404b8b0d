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
  Reflections const& group = task.reflections;
  auto const target = blas_matrix(task.target, task.height, task.width, task.stride);
  auto const product = blas_matrix(task.products, group_width, task.width, group_width);
  // Neither is transposed: Kokkos Kernels sums a small transposed product with atomics, in no fixed order.
  KokkosBlas::gemm("N", "N", 1.0, blas_matrix(group.reflectors, group_width, task.height, group.row_stride),
                   target, 0.0, product);
  KokkosBlas::gemm("N", "N", 1.0, blas_matrix(group.responses, task.height, group_width, group.stride),
                   product, 1.0, target);
}

SingleThreadedBlas::SingleThreadedBlas() { hold_blas_threads(1); }

SingleThreadedBlas::~SingleThreadedBlas() { hold_blas_threads(-1); }
}  // namespace trowel::detail::qr
