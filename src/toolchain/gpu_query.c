/* Prints each NVIDIA GPU as nvidia-smi would, for machines that have the driver without that tool. */
#include <dlfcn.h>
#include <stdio.h>

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

int main(void) {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
  if (!cuda) return 1;
  int (*init)(unsigned) = dlsym(cuda, "cuInit");
  int (*get)(int *, int) = dlsym(cuda, "cuDeviceGet");
  int (*get_name)(char *, int, int) = dlsym(cuda, "cuDeviceGetName");
  int (*get_attribute)(int *, int, int) = dlsym(cuda, "cuDeviceGetAttribute");
  if (!init || !get || !get_name || !get_attribute || init(0)) return 1;
  int device, major, minor;
  char name[256];
  for (int index = 0; !get(&device, index); index++) {
    if (get_name(name, sizeof name, device) || get_attribute(&major, CAPABILITY_MAJOR, device) ||
        get_attribute(&minor, CAPABILITY_MINOR, device))
      return 1;
    printf("%s, %d.%d\n", name, major, minor);
  }
  return 0;
}
