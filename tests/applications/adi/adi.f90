! Diffusion by alternating directions, with one tridiagonal system for each line of the grid.
module lines
  implicit none
  integer, parameter :: sp = kind(1.0)
contains
  ! Solves (1 + 2r) x(i) - r (x(i-1) + x(i+1)) = d(i) along the first dimension, in place.
  subroutine implicit_sweep(n, r, d, work)
    integer, intent(in) :: n
    real(sp), intent(in) :: r
    real(sp), intent(inout) :: d(n, n), work(n, n)
    real(sp) :: pivot
    integer :: i, j

    !$acc parallel loop gang present(d, work) private(pivot)
    do j = 1, n
      work(1, j) = -r / (1.0 + 2.0 * r)
      d(1, j) = d(1, j) / (1.0 + 2.0 * r)
      !$acc loop seq
      do i = 2, n
        pivot = 1.0 + 2.0 * r + r * work(i-1, j)
        work(i, j) = -r / pivot
        d(i, j) = (d(i, j) + r * d(i-1, j)) / pivot
      end do
      !$acc loop seq
      do i = n - 1, 1, -1
        d(i, j) = d(i, j) - work(i, j) * d(i+1, j)
      end do
    end do
  end subroutine implicit_sweep

  ! The explicit half along the first dimension, transposed for the next sweep.
  subroutine explicit_half(n, r, u, d)
    integer, intent(in) :: n
    real(sp), intent(in) :: r, u(n, n)
    real(sp), intent(out) :: d(n, n)
    real(sp) :: neighbours
    integer :: i, j

    !$acc parallel loop collapse(2) present(u, d) private(neighbours)
    do j = 1, n
      do i = 1, n
        neighbours = 0.0
        if (i > 1) neighbours = neighbours + u(i-1, j)
        if (i < n) neighbours = neighbours + u(i+1, j)
        d(j, i) = (1.0 - 2.0 * r) * u(i, j) + r * neighbours
      end do
    end do
  end subroutine explicit_half

  real(sp) function content(n, u)
    integer, intent(in) :: n
    real(sp), intent(in) :: u(n, n)
    real(sp) :: total
    integer :: i, j

    total = 0.0
    !$acc parallel loop collapse(2) reduction(+: total) present(u)
    do j = 1, n
      do i = 1, n
        total = total + u(i, j)
      end do
    end do
    content = total
  end function content
end module lines

program adi
  use lines
  implicit none
  integer, parameter :: n = 30, steps = 400
  real(sp), parameter :: r = 0.05
  real(sp), allocatable :: u(:, :), d(:, :), work(:, :)
  integer :: step, unit, clock(2), rate

  allocate(u(n, n), d(n, n), work(n, n))
  u = 0.0
  u(12:18, 8:22) = 1.0
  open(newunit=unit, file='history.dat', status='replace')

  call system_clock(clock(1), rate)
  !$acc enter data copyin(u) create(d, work)
  do step = 1, steps
    call explicit_half(n, r, u, d)
    call implicit_sweep(n, r, d, work)
    call explicit_half(n, r, d, u)
    call implicit_sweep(n, r, u, work)
    call log_step(step, content(n, u))
  end do
  !$acc exit data copyout(u) delete(d, work)
  call system_clock(clock(2))
  close(unit)

  print *, 'peak', maxval(u), 'asymmetry', maxval(abs(u - u(n:1:-1, :)))
  print '(a, f9.3)', 'steps per millisecond', steps / (1000.0 * max(clock(2) - clock(1), 1) / rate)
contains
  subroutine log_step(number, amount)
    integer, intent(in) :: number
    real(sp), intent(in) :: amount
    print '(a, i5, a, g16.8)', '[adi] step', number, ' content', amount
    write(unit, *) number, amount
  end subroutine log_step
end program adi
