! Linear shallow-water waves in a closed basin, on a staggered grid.
module dynamics
  implicit none
  real(8), parameter :: gravity = 9.81d0, depth = 10.0d0, dx = 100.0d0
contains
  subroutine momentum(nx, ny, dt, h, u, v)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: dt, h(nx, ny)
    real(8), intent(inout) :: u(0:nx, ny), v(nx, 0:ny)
    integer :: i, j

    !$acc parallel loop collapse(2) present(h, u, v)
    do j = 1, ny
      do i = 1, nx
        if (i < nx) u(i, j) = u(i, j) - gravity * dt / dx * (h(i+1, j) - h(i, j))
        if (j < ny) v(i, j) = v(i, j) - gravity * dt / dx * (h(i, j+1) - h(i, j))
      end do
    end do
  end subroutine momentum

  ! The caller lends `scratch`, as it did when this ran on vector machines.
  subroutine continuity(nx, ny, dt, h, u, v, scratch)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: dt, u(0:nx, ny), v(nx, 0:ny)
    real(8), intent(inout) :: h(nx, ny)
    real(8) :: scratch, divergence
    integer :: i, j

    scratch = 0.0d0
    !$acc parallel present(h, u, v) private(divergence)
    !$acc loop gang collapse(2)
    do j = 1, ny
      do i = 1, nx
        divergence = (u(i, j) - u(i-1, j) + v(i, j) - v(i, j-1)) / dx
        h(i, j) = h(i, j) - depth * dt * divergence
      end do
    end do
    !$acc end parallel
  end subroutine continuity

  real(8) function energy(nx, ny, h, u, v)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: h(nx, ny), u(0:nx, ny), v(nx, 0:ny)
    real(8) :: total
    integer :: i, j

    total = 0.0d0
    !$acc parallel loop collapse(2) reduction(+: total) present(h, u, v)
    do j = 1, ny
      do i = 1, nx
        total = total + 0.5d0 * (gravity * h(i, j)**2 + depth * (u(i, j)**2 + v(i, j)**2))
      end do
    end do
    energy = total * dx * dx
  end function energy
end module dynamics

program shallow
  use dynamics
  use timers
  implicit none
  integer, parameter :: nx = 32, ny = 24
  real(8), parameter :: dt = 4.0d0
  real(8) :: h(nx, ny), u(0:nx, ny), v(nx, 0:ny), scratch, total
  integer :: i, j, step

  do concurrent (i = 1:nx, j = 1:ny)
    h(i, j) = 0.5d0 * exp(-((i - 10)**2 + (j - 12)**2) / 12.0d0)
  end do
  u = 0.0d0
  v = 0.0d0

  !$acc data copy(h, u, v)
  do step = 1, 50
    call timer_start(1)
    call momentum(nx, ny, dt, h, u, v)
    call continuity(nx, ny, dt, h, u, v, scratch)
    call timer_stop(1)
    if (mod(step, 10) == 0) then
      call timer_start(2)
      total = energy(nx, ny, h, u, v)
      !$acc update self(h)
      print '(a, f7.1, a, es23.15, a, f12.8)', 't =', step * dt, ' energy', total, ' gauge', h(24, 12)
      call timer_stop(2)
    end if
  end do
  !$acc end data
  print *, 'displaced volume', sum(h) * dx * dx
  call timer_report()
end program shallow
