// Prices a book of European options in closed form, and checks one of them on a binomial tree.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

struct Market {
  double rate;
  double volatility;
};

#pragma acc routine seq
static double cumulative_normal(double x) {
  const double k = 1.0 / (1.0 + 0.2316419 * std::fabs(x));
  const double series =
      k * (0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.3989422804014327 * std::exp(-0.5 * x * x) * series;
  return x > 0.0 ? 1.0 - tail : tail;
}

#pragma acc routine seq
static double call_price(double spot, double strike, double years, double rate, double volatility) {
  const double spread = volatility * std::sqrt(years);
  const double d1 = (std::log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
  return spot * cumulative_normal(d1) - strike * std::exp(-rate * years) * cumulative_normal(d1 - spread);
}

class Book {
 public:
  explicit Book(int size) : spot_(size), strike_(size), years_(size), price_(size) {
    for (int i = 0; i < size; ++i) {
      spot_[i] = 80.0 + i % 41;
      strike_[i] = 90.0 + i % 23;
      years_[i] = 0.25 * (1 + i % 8);
    }
  }

  double value(const Market &market) {
    const int n = static_cast<int>(price_.size());
    const double *spot = spot_.data(), *strike = strike_.data(), *years = years_.data();
    const double rate = market.rate, volatility = market.volatility;
    double *price = price_.data(), total = 0.0;
#pragma acc parallel loop copyin(spot[0:n], strike[0:n], years[0:n]) copyout(price[0:n]) reduction(+: total)
    for (int i = 0; i < n; ++i) {
      price[i] = call_price(spot[i], strike[i], years[i], rate, volatility);
      total += price[i];
    }
    return total;
  }

  void report_bands() const {
    const int n = static_cast<int>(price_.size());
    const double *price = price_.data();
    int cheap = 0, dear = 0;
#pragma acc parallel loop copyin(price[0:n]) reduction(+: cheap, dear)
    for (int i = 0; i < n; ++i) {
      cheap += price[i] < 5.0;
      dear += price[i] >= 5.0;
    }
    std::printf("%d options under 5.00, %d over\n", cheap, dear);
  }

 private:
  std::vector<double> spot_, strike_, years_, price_;
};

static double binomial(double spot, double strike, double years, const Market &market, int steps) {
  const double dt = years / steps, up = std::exp(market.volatility * std::sqrt(dt));
  const double growth = std::exp(market.rate * dt), p = (growth - 1.0 / up) / (up - 1.0 / up);
  std::vector<double> first(steps + 1), second(steps + 1);
  for (int i = 0; i <= steps; ++i) first[i] = std::fmax(spot * std::pow(up, 2 * i - steps) - strike, 0.0);
  double *a = first.data(), *b = second.data();
#pragma acc data copy(a[0:steps+1], b[0:steps+1])
  for (int level = steps; level > 0; level -= 2) {
#pragma acc parallel loop present(a[0:steps+1], b[0:steps+1])
    for (int i = 0; i < level; ++i) b[i] = (p * a[i + 1] + (1.0 - p) * a[i]) / growth;
#pragma acc parallel loop present(a[0:steps+1], b[0:steps+1])
    for (int i = 0; i < level - 1; ++i) a[i] = (p * b[i + 1] + (1.0 - p) * b[i]) / growth;
  }
  return first[0];
}

int main() {
  using clock = std::chrono::steady_clock;
  Book book(2000);
  const Market base{0.03, 0.25};
  const auto start = clock::now();
  const double value = book.value(base);
  std::printf("book value      %.10f\n", value);
  book.report_bands();
  for (double bump : {0.01, 0.05}) {
    const double vega = (book.value({base.rate, base.volatility + bump}) - value) / bump;
    std::printf("vega at %+.2f   %.8f\n", bump, vega);
  }
  const double closed = call_price(100.0, 95.0, 1.0, base.rate, base.volatility);
  const double tree = binomial(100.0, 95.0, 1.0, base, 64);
  std::printf("closed form %.6f, tree %.6f\n", closed, tree);
  const std::chrono::duration<double> elapsed = clock::now() - start;
  std::printf("options per second: %.0f\n", 6000 / elapsed.count());
  return std::fabs(closed - tree) < 0.1 ? 0 : 1;
}
