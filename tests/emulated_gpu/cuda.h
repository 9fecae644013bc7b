// Enough of CUDA to run the kernels on a CPU. A warp's 32 lanes are coroutines that take turns at
// each shuffle or barrier, and warps run one after another.
#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <ucontext.h>
#include <vector>
using std::abs, std::max, std::min;

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static
#define __expf expf
#define __popc __builtin_popcount
#define __fdividef(a, b) ((a) / (b))
#define __ldcg(place) (*(place))

struct float4 { float x, y, z, w; };
static struct { int x, y; } threadIdx, blockIdx;
inline void atomicAdd(float* place, float value) { *place += value; }
inline int atomicAdd(int* place, int value) { return (*place += value) - value; }

static jmp_buf lanes[32], scheduler;
static unsigned mail[2][32];
static int lane_now, turn, running;
static std::function<void()> body;

// Posts a value, and returns what every lane posted once all have.
static const unsigned* exchange(unsigned value) {
  mail[turn & 1][lane_now] = value;
  if (!_setjmp(lanes[lane_now])) _longjmp(scheduler, 1);
  return mail[(turn - 1) & 1];
}

template <class T> T __shfl_sync(unsigned, T value, int from) {
  unsigned bits;
  memcpy(&bits, &value, 4);
  memcpy(&value, exchange(bits) + from, 4);
  return value;
}
template <class T> T __shfl_xor_sync(unsigned mask, T value, int gap) {
  return __shfl_sync(mask, value, lane_now ^ gap);
}
inline void __syncwarp() { exchange(0); }
inline unsigned __ballot_sync(unsigned, bool vote) {
  const unsigned* votes = exchange(vote);
  unsigned all = 0;
  for (int i = 0; i < 32; i++) all |= votes[i] << i;
  return all;
}

static void lane_main() {
  body();
  running--;
  _longjmp(scheduler, 1);
}

// Returns 1 if a warp's lanes did not all meet the same number of shuffles.
static int launch(int across, int down, int threads) {
  static std::vector<char> stacks(32 << 17);
  static ucontext_t start;
  static int first;
  for (blockIdx.y = 0; blockIdx.y < down; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < across; blockIdx.x++)
      for (first = 0; first < threads; first += 32)
        for (turn = 0, running = 32; running; turn++) {
          if (running < 32) return 1;
          for (lane_now = 0; lane_now < 32; lane_now++) {
            threadIdx.x = first + lane_now;
            if (_setjmp(scheduler)) continue;
            if (turn) _longjmp(lanes[lane_now], 1);
            getcontext(&start);
            start.uc_stack = {&stacks[lane_now << 17], 0, 1 << 17};
            makecontext(&start, lane_main, 0);
            setcontext(&start);
          }
        }
  return 0;
}

template <class... Types> void call(void (*kernel)(Types...), void** arguments) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    kernel(*(Types*)arguments[I]...);
  }(std::index_sequence_for<Types...>{});
}

#define EXPORT(kernel)                                                       \
  extern "C" int run(int across, int down, int threads, void** arguments) { \
    body = [=] { call(kernel, arguments); };                                 \
    return launch(across, down, threads);                                    \
  }
