module particles
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  integer, parameter :: wp = real64
  real(wp), parameter :: cutoff = 2.5_wp

  type :: settings
    integer :: side = 4
    integer :: steps = 20
    real(wp) :: spacing = 1.3_wp
    real(wp) :: dt = 0.004_wp
  end type settings
contains
  subroutine lattice(run, x, v)
    type(settings), intent(in) :: run
    real(wp), intent(out) :: x(:, :), v(:, :)
    integer :: p, d

    do p = 1, size(x, 2)
      do d = 1, 3
        x(d, p) = run%spacing * mod((p - 1) / run%side**(d - 1), run%side)
        v(d, p) = 0.5_wp * sin(real(7 * p + 3 * d * p, wp))
      end do
    end do
    do d = 1, 3
      v(d, :) = v(d, :) - sum(v(d, :)) / size(v, 2)
    end do
  end subroutine lattice

  ! Lennard-Jones forces between nearest images.
  subroutine forces(n, box, x, f, potential)
    integer, intent(in) :: n
    real(wp), intent(in) :: box, x(3, n)
    real(wp), intent(out) :: f(3, n), potential
    real(wp) :: dx, dy, dz, r2, r6, push, total
    integer :: p, q

    total = 0.0_wp
    !$omp target parallel do private(q, dx, dy, dz, r2, r6, push) reduction(+: total) &
    !$omp   map(to: x) map(from: f) map(tofrom: total)
    do p = 1, n
      f(1, p) = 0.0_wp
      f(2, p) = 0.0_wp
      f(3, p) = 0.0_wp
      do q = 1, n
        dx = x(1, p) - x(1, q)
        dy = x(2, p) - x(2, q)
        dz = x(3, p) - x(3, q)
        dx = dx - box * anint(dx / box)
        dy = dy - box * anint(dy / box)
        dz = dz - box * anint(dz / box)
        r2 = dx * dx + dy * dy + dz * dz
        if (q /= p .and. r2 < cutoff**2) then
          r6 = 1.0_wp / r2**3
          push = 24.0_wp * r6 * (2.0_wp * r6 - 1.0_wp) / r2
          f(1, p) = f(1, p) + push * dx
          f(2, p) = f(2, p) + push * dy
          f(3, p) = f(3, p) + push * dz
          total = total + 2.0_wp * r6 * (r6 - 1.0_wp)
        end if
      end do
    end do
    potential = total
  end subroutine forces

  subroutine add_scaled(n, a, x, y)
    integer, intent(in) :: n
    real(wp), intent(in) :: a, x(3, n)
    real(wp), intent(inout) :: y(3, n)
    integer :: p, d

    !$omp target teams distribute parallel do collapse(2) map(to: x) map(tofrom: y)
    do p = 1, n
      do d = 1, 3
        y(d, p) = y(d, p) + a * x(d, p)
      end do
    end do
  end subroutine add_scaled
end module particles
