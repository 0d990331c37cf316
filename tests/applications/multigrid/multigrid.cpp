// V-cycles for -u'' = f on the unit interval.
#include <omp.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <memory>
#include <vector>

#include "field.hpp"

struct Level {
  explicit Level(int intervals) : n(intervals), u(intervals + 1), f(intervals + 1), r(intervals + 1) {}
  int n;
  Field<double> u, f, r;
};

static void smooth(Level &level, int sweeps) {
  const int n = level.n;
  const double h2 = 1.0 / n / n;
  double *u = level.u.data(), *f = level.f.data();
  for (int pass = 0; pass < 2 * sweeps; ++pass) {
    const int first = 1 + pass % 2;
#pragma omp target teams distribute parallel for map(tofrom: u[0:n+1]) map(to: f[0:n+1])
    for (int i = first; i < n; i += 2) u[i] = 0.5 * (u[i - 1] + u[i + 1] + h2 * f[i]);
  }
}

static double residual(Level &level) {
  const int n = level.n;
  double *u = level.u.data(), *f = level.f.data(), *r = level.r.data(), sum = 0.0;
#pragma omp target teams distribute parallel for reduction(+: sum) map(to: u[0:n+1], f[0:n+1]) map(tofrom: r[0:n+1], sum)
  for (int i = 1; i < n; ++i) {
    r[i] = f[i] + (u[i - 1] - 2.0 * u[i] + u[i + 1]) * n * n;
    sum += r[i] * r[i];
  }
  return std::sqrt(sum / n);
}

static void cycle(std::vector<std::unique_ptr<Level>> &levels, std::size_t depth) {
  Level &fine = *levels[depth];
  smooth(fine, 1);
  if (depth + 1 == levels.size()) return;
  Level &coarse = *levels[depth + 1];
  residual(fine);
  const int n = fine.n, m = coarse.n;
  double *r = fine.r.data(), *u = fine.u.data(), *f = coarse.f.data(), *e = coarse.u.data();
#pragma omp target teams distribute parallel for map(to: r[0:n+1]) map(tofrom: f[0:m+1], e[0:m+1])
  for (int i = 1; i < m; ++i) {
    f[i] = 0.25 * (r[2 * i - 1] + 2.0 * r[2 * i] + r[2 * i + 1]);
    e[i] = 0.0;
  }
  cycle(levels, depth + 1);
#pragma omp target teams distribute parallel for map(to: e[0:m+1]) map(tofrom: u[0:n+1])
  for (int i = 1; i < n; ++i) u[i] += 0.5 * (e[i / 2] + e[(i + 1) / 2]);
  smooth(fine, 1);
}

int main() {
  const double pi = std::acos(-1.0);
  std::vector<std::unique_ptr<Level>> levels;
  for (int n = 128; n >= 2; n /= 2) levels.push_back(std::make_unique<Level>(n));
  Level &top = *levels.front();
  for_each(1, top.n, [&](int i) { top.f[i] = pi * pi * std::sin(pi * i / top.n); });
  top.f.push();

  const double start = omp_get_wtime();
  std::cout << std::scientific << std::setprecision(8);
  std::cout << "initial residual " << residual(top) << '\n';
  for (int k = 1; k <= 3; ++k) {
    cycle(levels, 0);
    std::cout << "cycle " << k << " residual " << residual(top) << '\n';
  }
  top.u.pull();
  double error = 0.0;
  for (int i = 0; i <= top.n; ++i) error = std::max(error, std::abs(top.u[i] - std::sin(pi * i / top.n)));
  std::cout << "largest error " << error << '\n';
  std::cout << "wall time " << omp_get_wtime() - start << " s" << std::endl;
}
