! The ground state of a particle on a ring in a magnetic field, by shifted power iteration.
module ring
  implicit none
  integer, parameter :: dp = kind(0.0d0)
  real(dp), parameter :: pi = 4.0_dp * atan(1.0_dp)

  type :: outcome
    real(dp) :: energy
    real(dp) :: change
    integer :: iterations
  end type outcome
contains
  ! y = (shift - H) x
  subroutine apply(n, hop, potential, shift, x, y)
    integer, intent(in) :: n
    complex(dp), intent(in) :: hop, x(n)
    real(dp), intent(in) :: potential(n), shift
    complex(dp), intent(out) :: y(n)
    integer :: i

    !$acc parallel loop present(potential, x, y)
    do i = 1, n
      y(i) = (shift - potential(i)) * x(i) + hop * x(modulo(i, n) + 1) + conjg(hop) * x(modulo(i - 2, n) + 1)
    end do
  end subroutine apply

  function overlap(n, x, y) result(total)
    integer, intent(in) :: n
    complex(dp), intent(in) :: x(n), y(n)
    real(dp) :: total, partial
    integer :: i

    partial = 0.0_dp
    !$acc parallel loop present(x, y) reduction(+: partial)
    do i = 1, n
      partial = partial + real(conjg(x(i)) * y(i), dp)
    end do
    total = partial
  end function overlap

  function ground_state(n, flux, potential, x) result(found)
    integer, intent(in) :: n
    real(dp), intent(in) :: flux, potential(n)
    complex(dp), intent(inout) :: x(n)
    type(outcome) :: found
    complex(dp) :: y(n), hop
    real(dp) :: shift, energy, scale
    integer :: i

    hop = exp(cmplx(0.0_dp, 2.0_dp * pi * flux / n, dp))
    shift = maxval(potential) + 2.0_dp
    found = outcome(huge(1.0_dp), huge(1.0_dp), 0)
    !$acc data copyin(potential) copy(x) create(y)
    do while (found%change > 1.0e-7_dp .and. found%iterations < 150)
      call apply(n, hop, potential, shift, x, y)
      energy = shift - overlap(n, x, y) / overlap(n, x, x)
      scale = 1.0_dp / sqrt(overlap(n, y, y))
      !$acc parallel loop present(x, y)
      do i = 1, n
        x(i) = scale * y(i)
      end do
      found = outcome(energy, abs(energy - found%energy), found%iterations + 1)
    end do
    !$acc end data
  end function ground_state
end module ring

program power
  use ring
  implicit none
  integer, parameter :: sites = 12
  real(dp) :: potential(sites), flux, energies(0:4)
  complex(dp) :: state(sites)
  type(outcome) :: found
  real :: before, after
  integer :: i, k

  do i = 1, sites
    potential(i) = 0.3_dp * cos(2.0_dp * pi * i / sites)
  end do
  state = (1.0_dp, 0.0_dp)
  print '(a)', '  flux              energy  iterations      change'

  call cpu_time(before)
  do k = 0, 4
    flux = 0.1_dp * k
    found = ground_state(sites, flux, potential, state)
    energies(k) = found%energy
    print '(f6.2, f20.14, i12, es12.3)', flux, found%energy, found%iterations, found%change
  end do
  call cpu_time(after)

  print *, 'persistent current', -(energies(2) - energies(0)) / 0.2_dp
  print *, 'density', abs(state)**2
  print *, 'norm - 1', sum(abs(state)**2) - 1.0_dp
  if (any(energies(1:) < energies(:3))) then
    print *, 'the energy should rise with the flux'
    stop 1
  end if
  print '(a, f8.3)', 'Time in seconds =', after - before
end program power
