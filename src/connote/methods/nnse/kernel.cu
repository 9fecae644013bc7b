// Non-negative sparse codes by greedy coordinate descent, a warp for each row. `pulls` starts as
// minus the objective's gradient at `codes`, and both end where no coordinate is more than the
// row's `allowed` from optimal. Lane l owns atoms l, l + 32 and so on, so lanes share no memory.
//
// Defined by the caller: ATOMS, and WARPS (in a thread block).

#define OWN ((ATOMS + 31) / 32)
#define ALL 0xFFFFFFFFu

extern "C" __global__ void __launch_bounds__(32 * WARPS) code_rows(
    float* pulls, float* codes, const float* gram, const float* inverse_squares,
    const float* allowed, int rows, int most_steps) {
  const int lane = threadIdx.x % 32, row = blockIdx.x * WARPS + threadIdx.x / 32;
  if (row >= rows) return;
  pulls += (long long)row * ATOMS, codes += (long long)row * ATOMS;
  float pull[OWN], code[OWN];
#pragma unroll
  for (int i = 0; i < OWN; i++) {
    const int atom = lane + 32 * i;
    pull[i] = atom < ATOMS ? pulls[atom] : 0, code[i] = atom < ATOMS ? codes[atom] : 0;
  }
  for (int step = 0; step < most_steps; step++) {
    float worst = 0, best = 0;
    int chosen = 0;
#pragma unroll
    for (int i = 0; i < OWN; i++) {
      const float violation = code[i] > 0 ? fabsf(pull[i]) : pull[i];
      if (violation > worst) {
        worst = violation, chosen = lane + 32 * i;
        best = fmaxf(pull[i] * inverse_squares[chosen], -code[i]);
      }
    }
#pragma unroll
    for (int gap = 16; gap >= 1; gap /= 2) {
      const float other = __shfl_xor_sync(ALL, worst, gap);
      const int theirs = __shfl_xor_sync(ALL, chosen, gap);
      if (other > worst || (other == worst && theirs < chosen)) worst = other, chosen = theirs;
    }
    if (worst <= allowed[row]) break;
    best = __shfl_sync(ALL, best, chosen % 32);
#pragma unroll
    for (int i = 0; i < OWN; i++) {
      const int atom = lane + 32 * i;
      if (atom < ATOMS) pull[i] -= best * gram[(long long)chosen * ATOMS + atom];
      if (atom == chosen) code[i] += best;
    }
  }
#pragma unroll
  for (int i = 0; i < OWN; i++)
    if (lane + 32 * i < ATOMS) pulls[lane + 32 * i] = pull[i], codes[lane + 32 * i] = code[i];
}
