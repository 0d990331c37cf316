! Sod's shock tube, with Rusanov's flux.
#include "config.h"
module gas
  implicit none
contains
  pure function pressure(rho, mom, ene) result(p)
    !$omp declare target
    real(8), intent(in) :: rho, mom, ene
    real(8) :: p
    p = (GAMMA - 1.0d0) * (ene - 0.5d0 * mom * mom / rho)
  end function pressure

  function fastest(q, n) result(speed)
    integer, intent(in) :: n
    real(8), intent(in) :: q(3, 0:n+1)
    real(8) :: speed, top, p
    integer :: i

    top = 0.0d0
    !$omp target parallel do private(p) reduction(max: top) map(to: q) map(tofrom: top)
    do i = 1, n
      p = pressure(q(IRHO, i), q(IMOM, i), q(IENE, i))
      top = max(top, abs(q(IMOM, i) / q(IRHO, i)) + sqrt(GAMMA * p / q(IRHO, i)))
    end do
    speed = top
  end function fastest

  subroutine advance(q, flux, n, ratio, speed)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(3, 0:n+1), flux(3, 0:n+1)
    real(8), intent(in) :: ratio, speed
    real(8) :: p, u, face(3, 0:n)
    integer :: i, k

    !$omp target data map(alloc: face) map(tofrom: q, flux)
    !$omp target parallel do private(p, u)
    do i = 0, n + 1
      p = pressure(q(IRHO, i), q(IMOM, i), q(IENE, i))
      u = q(IMOM, i) / q(IRHO, i)
      flux(IRHO, i) = q(IMOM, i)
      flux(IMOM, i) = q(IMOM, i) * u + p
      flux(IENE, i) = (q(IENE, i) + p) * u
    end do
    !$omp target teams distribute parallel do collapse(2)
    do i = 0, n
      do k = 1, 3
        face(k, i) = 0.5d0 * (flux(k, i) + flux(k, i+1) - speed * (q(k, i+1) - q(k, i)))
      end do
    end do
    !$omp target teams distribute parallel do collapse(2)
    do i = 1, n
      do k = 1, 3
        q(k, i) = q(k, i) - ratio * (face(k, i) - face(k, i-1))
      end do
    end do
    !$omp end target data
  end subroutine advance
end module gas

program sod
  use gas
  use omp_lib, only: omp_get_wtime
  implicit none
  integer, parameter :: n = CELLS
  real(8) :: q(3, 0:n+1), flux(3, 0:n+1), t, dt, speed, started
  integer :: i, steps
  character(8) :: today
  character(10) :: now

  call date_and_time(today, now)
  print '(4a)', 'Shock tube, run on ', today, ' at ', now
  do i = 0, n + 1
    q(IRHO, i) = merge(1.0d0, 0.125d0, i <= n / 2)
    q(IMOM, i) = 0.0d0
    q(IENE, i) = merge(1.0d0, 0.1d0, i <= n / 2) / (GAMMA - 1.0d0)
  end do
  flux = 0.0d0
  t = 0.0d0
  steps = 0

  started = omp_get_wtime()
  !$omp target data map(tofrom: q) map(to: flux)
  do while (t < 0.15d0)
    speed = fastest(q, n)
    dt = min(0.8d0 / (n * speed), 0.15d0 - t + 1.0d-12)
    call advance(q, flux, n, dt * n, speed)
    t = t + dt
    steps = steps + 1
#ifdef VERBOSE
    print '(a, i4, a, es12.5)', 'step', steps, ' dt', dt
#endif
  end do
  !$omp end target data

  print '(a, i0, a)', 'Finished in ', steps, ' steps'
  do i = 10, n, 10
    print '(f6.3, 3f14.9)', (i - 0.5d0) / n, q(IRHO, i), q(IMOM, i) / q(IRHO, i), &
      pressure(q(IRHO, i), q(IMOM, i), q(IENE, i))
  end do
  print *, 'mass', sum(q(IRHO, 1:n)) / n, 'energy', sum(q(IENE, 1:n)) / n
  print *, 'wall clock', omp_get_wtime() - started
end program sod
