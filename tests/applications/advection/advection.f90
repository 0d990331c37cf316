! A tracer carried round a periodic channel, with a finite-difference filter.
module transport
  implicit none
  integer, parameter :: rk = selected_real_kind(12)
contains
  subroutine lax_wendroff(c, work, courant)
    real(rk), intent(inout) :: c(:), work(:)
    real(rk), intent(in) :: courant
    integer :: i, n, left, right

    n = size(c)
    !$acc parallel loop present(c, work) private(left, right)
    do i = 1, n
      left = modulo(i - 2, n) + 1
      right = modulo(i, n) + 1
      work(i) = c(i) - 0.5_rk * courant * (c(right) - c(left)) &
              + 0.5_rk * courant**2 * (c(right) - 2.0_rk * c(i) + c(left))
    end do
    !$acc parallel loop present(c, work)
    do i = 1, n
      c(i) = work(i)
    end do
  end subroutine lax_wendroff

  subroutine filter(c, work, weights)
    real(rk), intent(inout) :: c(:), work(:)
    real(rk), intent(in) :: weights(:)
    real(rk) :: total
    integer :: i, k, n, m

    n = size(c)
    m = size(weights)
    !$acc parallel loop present(c, work) copyin(weights) private(total)
    do i = 1, n
      total = 0.0_rk
      !$acc loop seq
      do k = 1, m
        total = total + weights(k) * c(modulo(i + k - m / 2 - 2, n) + 1)
      end do
      work(i) = total
    end do
    !$acc parallel loop present(c, work)
    do i = 1, n
      c(i) = work(i)
    end do
  end subroutine filter

  subroutine diagnose(c, mass, peak)
    real(rk), intent(in) :: c(:)
    real(rk), intent(out) :: mass, peak
    real(rk) :: total, top
    integer :: i, n

    n = size(c)
    total = 0.0_rk
    top = -huge(top)
    !$acc parallel loop present(c) reduction(+: total) reduction(max: top)
    do i = 1, n
      total = total + c(i)
      top = max(top, c(i))
    end do
    mass = total / n
    peak = top
  end subroutine diagnose
end module transport

program advection
  use transport
  implicit none
  integer :: cells, steps, every, i, step, tick, tock, rate
  real(rk) :: courant, mass, first, peak
  real(rk), allocatable :: c(:), work(:), initial(:)
  real(rk) :: weights(5)
  namelist /channel/ cells, steps, every, courant

  read(*, nml=channel)
  weights = [-1.0_rk, 4.0_rk, 10.0_rk, 4.0_rk, -1.0_rk] / 16.0_rk
  allocate(c(cells), work(cells), initial(cells))
  do i = 1, cells
    initial(i) = exp(-80.0_rk * ((i - 0.5_rk) / cells - 0.5_rk)**2)
  end do
  c = initial
  write(*, '(i0, a, f4.2)') cells, ' cells at a Courant number of ', courant

  call system_clock(tick, rate)
  !$acc data copy(c) create(work)
  call diagnose(c, first, peak)
  do step = 1, steps
    call lax_wendroff(c, work, courant)
    if (mod(step, every) == 0) then
      call filter(c, work, weights)
      call diagnose(c, mass, peak)
      write(*, '(a, i5, a, f18.15, a, es10.2)') 'step', step, ' peak', peak, ' mass change', mass - first
    end if
  end do
  !$acc end data
  call system_clock(tock)

  write(*, *) 'error after one lap:', sqrt(sum((c - initial)**2) / cells)
  write(*, '(a, i0, a)') 'elapsed: ', (tock - tick) * 1000 / rate, ' ms'
end program advection
