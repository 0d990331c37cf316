! Red-black over-relaxation for Poisson's equation, with a coarse summary of the result.
module poisson
  implicit none
  private
  public :: dp, relax, residual, coarsen
  integer, parameter :: dp = kind(1.0d0)
contains
  subroutine relax(u, f, n, omega, colour)
    integer, intent(in) :: n, colour
    real(dp), intent(inout) :: u(0:n+1, 0:n+1)
    real(dp), intent(in) :: f(n, n), omega
    real(dp) :: h2
    integer :: i, j

    h2 = 1.0_dp / (n + 1)**2
    !$omp target teams distribute parallel do collapse(2) map(tofrom: u) map(to: f)
    do j = 1, n
      do i = 1, n
        if (mod(i + j, 2) == colour) then
          u(i, j) = (1.0_dp - omega) * u(i, j) &
                  + 0.25_dp * omega * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) + h2 * f(i, j))
        end if
      end do
    end do
  end subroutine relax

  function residual(u, f, n) result(norm)
    integer, intent(in) :: n
    real(dp), intent(in) :: u(0:n+1, 0:n+1), f(n, n)
    real(dp) :: norm, total, r
    integer :: i, j

    total = 0.0_dp
    !$omp target parallel do collapse(2) private(r) reduction(+: total) &
    !$omp&  map(to: u, f) map(tofrom: total)
    do j = 1, n
      do i = 1, n
        r = f(i, j) + (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4.0_dp * u(i, j)) * (n + 1)**2
        total = total + r * r
      end do
    end do
    norm = sqrt(total) / n
  end function residual

  ! Keeps every fourth point in each direction.
  subroutine coarsen(u, n, coarse)
    integer, intent(in) :: n
    real(dp), intent(in) :: u(0:n+1, 0:n+1)
    real(dp), intent(out) :: coarse(n / 4, n / 4)
    integer :: i, j

    do j = 4, n, 4
      !$omp simd
      do i = 4, n, 4
        coarse(i / 4, j / 4) = u(i, j)
      end do
    end do
  end subroutine coarsen
end module poisson

program sor
  use poisson
  implicit none
  integer, parameter :: n = 24, limit = 200
  real(dp), parameter :: pi = 3.141592653589793_dp
  real(dp), allocatable :: u(:, :), f(:, :)
  real(dp) :: coarse(n / 4, n / 4), omega, norm
  integer :: i, j, sweep
  integer(8) :: started, ended, rate

  allocate(u(0:n+1, 0:n+1), f(n, n))
  u = 0.0_dp
  do j = 1, n
    do i = 1, n
      f(i, j) = 5.0_dp * pi**2 * sin(pi * i / (n + 1)) * sin(2.0_dp * pi * j / (n + 1))
    end do
  end do
  omega = 2.0_dp / (1.0_dp + sin(pi / (n + 1)))
  write(*, '(a, i0, a, f8.5)') 'Grid of ', n, ' squared, omega =', omega

  call system_clock(started, rate)
  !$omp target data map(tofrom: u) map(to: f)
  do sweep = 1, limit
    call relax(u, f, n, omega, 0)
    call relax(u, f, n, omega, 1)
    if (mod(sweep, 10) /= 0) cycle
    norm = residual(u, f, n)
    write(*, '(a, i4, a, es22.14)') 'sweep', sweep, '  residual', norm
    if (norm < 1.0e-4_dp) exit
  end do
  !$omp end target data
  call system_clock(ended)

  call coarsen(u, n, coarse)
  do j = 1, n / 4
    write(*, '(*(f10.5))') coarse(:, j)
  end do
  print *, 'largest value', maxval(u)
  print *, 'seconds', real(ended - started, dp) / rate
  deallocate(u, f)
end program sor
