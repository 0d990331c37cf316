#include <openacc.h>
#include <stdio.h>

int offset = 100;
#pragma acc declare copyin(offset)

int main(void) {
  for (int round = 0; round < 2; round++) {
    acc_init(acc_device_not_host);
    acc_set_device_num(0, acc_get_device_type());
    int values[2] = {1, 2}, stand_in[2] = {0, 0};
    int *block = acc_malloc(sizeof values);
    acc_memcpy_to_device(block, values, sizeof values);
    acc_map_data(stand_in, block, sizeof stand_in);
    printf("%d %d ", acc_deviceptr(stand_in) == block, acc_is_present(values, sizeof values));
#pragma acc serial present(stand_in) async(1)
    stand_in[1] += offset + round;
    acc_memcpy_from_device_async(values, block, sizeof values, 1);
    acc_wait_all();
    acc_unmap_data(stand_in);
    acc_free(block);
    printf("%d %d\n", values[1], stand_in[1]);
    acc_shutdown(acc_device_not_host);
  }

  acc_set_device_type(acc_device_host);
  int shared = 0;
#pragma acc serial copyin(shared)
  shared = 1;
  printf("%d\n", shared);
}
