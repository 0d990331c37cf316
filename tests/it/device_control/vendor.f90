! vendor.h for Fortran. With one abstract interface for the three directives, gfortran 12 garbles a second call's values.
module vendor
  interface
    subroutine vendor_init(is_named, queue) bind(c)
      integer, value :: is_named, queue
    end
    subroutine vendor_set(is_named, queue) bind(c)
      integer, value :: is_named, queue
    end
    subroutine vendor_shutdown(is_named, queue) bind(c)
      integer, value :: is_named, queue
    end
    subroutine acc_set_default_async(queue) bind(c)
      integer, value :: queue
    end
    integer function acc_get_default_async() bind(c)
    end
  end interface
end
