#include <omp.h>
#include <stdio.h>

static int team_size(void) {
  int threads = 0;
#pragma omp parallel num_threads(6) reduction(+ : threads)
  threads++;
  return threads;
}

int main(void) {
  int teams = 0, limited = 0, later_teams, later_threads;
#pragma omp target teams num_teams(3) thread_limit(2) reduction(+ : teams, limited)
  {
    teams++;
    limited += team_size();
  }
#pragma omp target map(from : later_teams, later_threads)
  {
    later_teams = omp_get_num_teams();
    later_threads = team_size();
  }
  printf("%d %d %d %d\n", teams, limited, later_teams, later_threads);
}
