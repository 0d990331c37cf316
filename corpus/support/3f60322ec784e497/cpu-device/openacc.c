/* The entry points that libgomp looks up for OpenACC. */
#include "device.h"

/* Version 1 passes the arguments in host memory, with null where the host's value is meant (a
   scalar passed by value). Later versions have put them in device memory already. */
static struct operation launch(void (*body)(void *), size_t count, void **host_values,
                               void **device_values) {
  if (count == 0 || memory_window(device_values, 1))
    return (struct operation){.kind = LAUNCH, .launch = {body, device_values}};

  size_t size = count * sizeof(void *);
  void *data = memory_for_own_use(size);
  void **values = memory_window(data, size);
  for (size_t i = 0; i < count; i++)
    values[i] = device_values[i] ? device_values[i] : host_values[i];
  return (struct operation){.kind = LAUNCH, .launch = {body, data}, .scratch = data};
}

/* Code compiled for the host has one gang, worker and lane, so the launch sizes do not matter. */
static void execute(void (*body)(void *), size_t count, void **host_values, void **device_values,
                    unsigned *sizes, void *mapping) {
  struct operation operation = launch(body, count, host_values, device_values);
  operation_run(&operation);
}

static void execute_in_session(struct session *session, void (*body)(void *), size_t count,
                               void **host_values, unsigned *sizes, void *mapping) {
  execute(body, count, host_values, session->arguments, sizes, mapping);
}

BY_INTERFACE(GOMP_OFFLOAD_openacc_exec, execute, execute_in_session);

static void enqueue(void (*body)(void *), size_t count, void **host_values, void **device_values,
                    unsigned *sizes, void *mapping, struct queue *queue) {
  queue_add(queue, launch(body, count, host_values, device_values));
}

static void enqueue_in_session(struct session *session, void (*body)(void *), size_t count,
                               void **host_values, unsigned *sizes, void *mapping,
                               struct queue *queue) {
  enqueue(body, count, host_values, session->arguments, sizes, mapping, queue);
}

BY_INTERFACE(GOMP_OFFLOAD_openacc_async_exec, enqueue, enqueue_in_session);

static bool add_transfer(struct queue *queue, void (*copy)(void *, const void *, size_t), void *to,
                         const void *from, size_t size) {
  queue_add(queue, (struct operation){.kind = TRANSFER, .transfer = {copy, to, from, size}});
  return true;
}

EXPORT bool GOMP_OFFLOAD_openacc_async_host2dev(int device, void *to, const void *from, size_t size,
                                                struct queue *queue) {
  queues_make_room(size);
  if (!queues_may_read_now(from, size)) return add_transfer(queue, copy_to_device, to, from, size);

  void *staged = memory_for_own_use(size);
  copy_to_device(staged, from, size);
  queue_add(queue, (struct operation){.kind = TRANSFER,
                                      .transfer = {copy_within_device, to, staged, size},
                                      .scratch = staged});
  return true;
}

EXPORT bool GOMP_OFFLOAD_openacc_async_dev2host(int device, void *to, const void *from, size_t size,
                                                struct queue *queue) {
  return add_transfer(queue, copy_to_host, to, from, size);
}

EXPORT bool GOMP_OFFLOAD_openacc_async_dev2dev(int device, void *to, const void *from, size_t size,
                                               struct queue *queue) {
  return add_transfer(queue, copy_within_device, to, from, size);
}

EXPORT void GOMP_OFFLOAD_openacc_async_queue_callback(struct queue *queue, void (*function)(void *),
                                                      void *argument) {
  queue_add(queue, (struct operation){.kind = CALL_BACK, .call_back = {function, argument}});
}

EXPORT struct queue *GOMP_OFFLOAD_openacc_async_construct(int device) { return queue_create(); }

EXPORT bool GOMP_OFFLOAD_openacc_async_synchronize(struct queue *queue) {
  queue_finish(queue);
  return true;
}

EXPORT bool GOMP_OFFLOAD_openacc_async_destruct(struct queue *queue) {
  queue_finish(queue);
  return true;
}

EXPORT int GOMP_OFFLOAD_openacc_async_test(struct queue *queue) { return queue_poll(queue); }

EXPORT bool GOMP_OFFLOAD_openacc_async_serialize(struct queue *first, struct queue *second) {
  queue_order(first, second);
  return true;
}

EXPORT void *GOMP_OFFLOAD_openacc_create_thread_data(int device) { return NULL; }
EXPORT void GOMP_OFFLOAD_openacc_destroy_thread_data(void *data) {}

EXPORT union property GOMP_OFFLOAD_openacc_get_property(int device, int property) {
  switch (property) {
  case PROPERTY_MEMORY:
    return (union property){.number = memory_capacity()};
  case PROPERTY_FREE_MEMORY:
    return (union property){.number = memory_capacity() - memory_in_use()};
  case PROPERTY_NAME:
    return (union property){.text = "offsmith CPU device"};
  case PROPERTY_VENDOR:
  case PROPERTY_DRIVER:
    return (union property){.text = "offsmith"};
  default:
    return (union property){.number = 0};
  }
}
