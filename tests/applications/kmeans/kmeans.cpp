// Lloyd's algorithm. The same source builds for the host alone, without -DOFFLOAD.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <limits>
#include <vector>

#define PRAGMA(text) _Pragma(#text)
#ifdef OFFLOAD
#define PARALLEL_LOOP(...) PRAGMA(omp target teams distribute parallel for __VA_ARGS__)
#else
#define PARALLEL_LOOP(...)
#endif

constexpr int dimensions = 3;
constexpr int clusters = 4;
using Point = std::array<double, dimensions>;

class Generator {
 public:
  explicit Generator(std::uint32_t seed) : state_(seed) {}
  double operator()() {
    state_ = state_ * 1103515245u + 12345u;
    return (state_ >> 8) / 16777216.0;
  }

 private:
  std::uint32_t state_;
};

static std::vector<double> blobs(int count) {
  const std::array<Point, clusters> centres{{{0, 0, 0}, {3, 0, 1}, {0, 3, 2}, {3, 3, -1}}};
  Generator random(7);
  std::vector<double> points;
  for (int i = 0; i < count; ++i) {
    const Point &centre = centres[static_cast<int>(random() * clusters)];
    for (double coordinate : centre) points.push_back(coordinate + 2.0 * (random() + random() - 1.0));
  }
  return points;
}

struct Assignment {
  int moved;
  double inertia;
};

static Assignment assign(const double *points, int n, const double *means, int *owner) {
  int moved = 0;
  double inertia = 0.0;
  const double far = std::numeric_limits<double>::max();
  PARALLEL_LOOP(reduction(+: moved, inertia) map(tofrom: moved, inertia, owner[0:n])
                map(to: points[0:n * dimensions], means[0:clusters * dimensions]))
  for (int i = 0; i < n; ++i) {
    int nearest = 0;
    double least = far;
    for (int c = 0; c < clusters; ++c) {
      double distance = 0.0;
      for (int d = 0; d < dimensions; ++d) {
        const double gap = points[i * dimensions + d] - means[c * dimensions + d];
        distance += gap * gap;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    moved += owner[i] != nearest;
    owner[i] = nearest;
    inertia += least;
  }
  return {moved, inertia};
}

static void recentre(const std::vector<double> &points, const std::vector<int> &owner, std::vector<double> &means) {
  std::array<int, clusters> sizes{};
  std::fill(means.begin(), means.end(), 0.0);
  for (std::size_t i = 0; i < owner.size(); ++i) {
    ++sizes[owner[i]];
    for (int d = 0; d < dimensions; ++d) means[owner[i] * dimensions + d] += points[i * dimensions + d];
  }
  for (int k = 0; k < clusters * dimensions; ++k) means[k] /= std::max(sizes[k / dimensions], 1);
}

int main() {
  const int n = 800;
  const std::vector<double> points = blobs(n);
  std::vector<double> means(points.begin(), points.begin() + clusters * dimensions);
  std::vector<int> owner(n, -1);
  std::cout.precision(15);

  const auto start = std::chrono::high_resolution_clock::now();
  for (int round = 1; round <= 30; ++round) {
    const Assignment result = assign(points.data(), n, means.data(), owner.data());
    std::cout << "round " << round << ": " << result.moved << " moved, inertia " << result.inertia << "\n";
    if (result.moved == 0) break;
    recentre(points, owner, means);
  }
  const auto stop = std::chrono::high_resolution_clock::now();

  for (int c = 0; c < clusters; ++c) {
    std::cout << "cluster " << c << " has " << std::count(owner.begin(), owner.end(), c) << " points around";
    for (int d = 0; d < dimensions; ++d) std::cout << ' ' << means[c * dimensions + d];
    std::cout << "\n";
  }
  std::cout << "took " << std::chrono::duration_cast<std::chrono::microseconds>(stop - start).count() << "us\n";
  return 0;
}
