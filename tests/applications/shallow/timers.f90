module timers
  implicit none
  private
  public :: timer_start, timer_stop, timer_report

  integer, parameter :: slots = 2
  character(12), parameter :: names(slots) = ['dynamics    ', 'diagnostics ']
  integer(8) :: began(slots) = 0, spent(slots) = 0
  integer :: calls(slots) = 0
contains
  subroutine timer_start(slot)
    integer, intent(in) :: slot
    call system_clock(began(slot))
  end subroutine timer_start

  subroutine timer_stop(slot)
    integer, intent(in) :: slot
    integer(8) :: now
    call system_clock(now)
    spent(slot) = spent(slot) + now - began(slot)
    calls(slot) = calls(slot) + 1
  end subroutine timer_stop

  subroutine timer_report()
    integer(8) :: rate
    integer :: slot
    call system_clock(count_rate=rate)
    print '(a)', 'timer          calls     seconds   share'
    do slot = 1, slots
      print '(a, i8, f12.6, f7.1, a)', names(slot), calls(slot), real(spent(slot), 8) / rate, &
        100.0d0 * spent(slot) / max(sum(spent), 1_8), '%'
    end do
  end subroutine timer_report
end module timers
