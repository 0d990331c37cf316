// A softened gravitational cluster, integrated by leapfrog.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

namespace cluster {

struct Body {
  double x, y, z;
  double vx, vy, vz;
  double mass;
};

constexpr double softening = 0.05;

class Stopwatch {
 public:
  Stopwatch() : start_(std::chrono::steady_clock::now()) {}
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_;
};

std::vector<Body> spiral(int count) {
  std::vector<Body> bodies;
  for (int i = 0; i < count; ++i) {
    const double radius = 0.2 + 0.8 * i / count, angle = 2.399963 * i;
    const double speed = 0.6 * std::sqrt(radius);
    bodies.push_back({radius * std::cos(angle), radius * std::sin(angle), 0.05 * std::sin(3.0 * i),
                      -speed * std::sin(angle), speed * std::cos(angle), 0.0, 1.0 / count});
  }
  return bodies;
}

void kick(Body *b, int n, double dt) {
#pragma omp target teams distribute parallel for map(tofrom: b[0:n])
  for (int i = 0; i < n; ++i) {
    double ax = 0.0, ay = 0.0, az = 0.0;
    for (int j = 0; j < n; ++j) {
      const double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
      const double squared = dx * dx + dy * dy + dz * dz + softening * softening;
      const double pull = b[j].mass / (squared * std::sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    b[i].vx += dt * ax;
    b[i].vy += dt * ay;
    b[i].vz += dt * az;
  }
}

void drift(Body *b, int n, double dt) {
#pragma omp target teams distribute parallel for map(tofrom: b[0:n])
  for (int i = 0; i < n; ++i) {
    b[i].x += dt * b[i].vx;
    b[i].y += dt * b[i].vy;
    b[i].z += dt * b[i].vz;
  }
}

double energy(const Body *b, int n) {
  double total = 0.0;
#pragma omp target teams distribute parallel for reduction(+: total) map(to: b[0:n]) map(tofrom: total)
  for (int i = 0; i < n; ++i) {
    total += 0.5 * b[i].mass * (b[i].vx * b[i].vx + b[i].vy * b[i].vy + b[i].vz * b[i].vz);
    for (int j = 0; j < i; ++j) {
      const double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y, dz = b[j].z - b[i].z;
      total -= b[i].mass * b[j].mass / std::sqrt(dx * dx + dy * dy + dz * dz + softening * softening);
    }
  }
  return total;
}

// The squared distance from the centre of each body, of which the last is returned.
double outermost(const Body *b, int n, double *distances) {
  double last = 0.0;
#pragma omp target parallel for lastprivate(last) map(tofrom: last) map(to: b[0:n]) map(from: distances[0:n])
  for (int i = 0; i < n; ++i) {
    last = b[i].x * b[i].x + b[i].y * b[i].y + b[i].z * b[i].z;
    distances[i] = last;
  }
  return last;
}

}  // namespace cluster

int main() {
  using namespace cluster;
  const int steps = 20;
  const double dt = 0.005;
  std::vector<Body> bodies = spiral(64);
  Body *b = bodies.data();
  const int n = static_cast<int>(bodies.size());
  const double initial = energy(b, n);
  std::printf("%d bodies, E0 = %.15f\n", n, initial);

  Stopwatch watch;
#pragma omp target data map(tofrom: b[0:n])
  for (int step = 1; step <= steps; ++step) {
    kick(b, n, dt / 2);
    drift(b, n, dt);
    kick(b, n, dt / 2);
    if (step % 5 == 0) std::printf("step %2d  dE/E = %+.6e\n", step, energy(b, n) / initial - 1.0);
  }
  const double elapsed = watch.milliseconds();

  double px = 0.0;
  for (const Body &body : bodies) px += body.mass * body.vx;
  std::vector<double> distances(n);
  std::printf("momentum along x %.12f\n", px);
  std::printf("outermost body at r^2 = %.9f\n", outermost(b, n, distances.data()));
  std::printf("%.3f ms, %.1f million interactions per second\n", elapsed, 2e-3 * steps * n * n / elapsed);
}
