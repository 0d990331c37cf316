! Molecular dynamics of a small crystal, by velocity Verlet.
program md
  use particles
  implicit none
  type(settings) :: run
  real(wp), allocatable :: x(:, :), v(:, :), f(:, :)
  real(wp) :: box, potential, kinetic, t0, t1
  integer :: n, step

  n = run%side**3
  box = run%side * run%spacing
  allocate(x(3, n), v(3, n), f(3, n))
  call lattice(run, x, v)
  print '(i0, a, f6.2)', n, ' atoms in a box of ', box
  print '(a6, 3a22)', 'step', 'potential', 'kinetic', 'total'

  call cpu_time(t0)
  !$omp target enter data map(to: x, v) map(alloc: f)
  call forces(n, box, x, f, potential)
  do step = 1, run%steps
    call add_scaled(n, 0.5_wp * run%dt, f, v)
    call add_scaled(n, run%dt, v, x)
    call forces(n, box, x, f, potential)
    call add_scaled(n, 0.5_wp * run%dt, f, v)
    if (mod(step, 4) == 0) then
      !$omp target update from(v)
      kinetic = 0.5_wp * sum(v**2)
      print '(i6, 3f22.14)', step, potential, kinetic, potential + kinetic
    end if
  end do
  !$omp target exit data map(from: x, v) map(delete: f)
  call cpu_time(t1)

  print '(a, 3es12.3)', 'net momentum', sum(v, dim=2)
  print '(a, f10.4, a)', 'CPU time', t1 - t0, ' s'
end program md
