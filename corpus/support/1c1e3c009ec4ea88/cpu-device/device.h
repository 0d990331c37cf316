/* offsmith's CPU device: a libgomp plugin that runs regions in a second process, so that host and
   device have separate memories. This header lists what its files offer each other. */
#ifndef OFFSMITH_DEVICE_H
#define OFFSMITH_DEVICE_H

#define _GNU_SOURCE
#include <stdbool.h>

#include "libgomp_abi.h"

#define EXPORT __attribute__((visibility("default")))

/* Exports an entry point that takes a session from version 4 of the interface, and did not before. */
#define BY_INTERFACE(name, plain, in_session)                                                      \
  static void *choose_##name(void) {                                                               \
    return interface_version() >= 4 ? (void *)in_session : (void *)plain;                          \
  }                                                                                                \
  EXPORT void name(void) __attribute__((ifunc("choose_" #name)))

/* One launch. libgomp provides the storage, and hands over the arguments in device memory. */
struct session {
  void *arguments;
};

/* Repeated, this byte is a huge integer, a huge real and an invalid pointer. A pattern that
   reads as a tiny real would vanish in a sum. */
enum { POISON = 0x7b };

/* start.c, which is linked into the executable, describes it to startup.c. */
struct program {
  const struct declared_variable *variables, *variables_end;
  bool has_unmet_requirement;
  /* The host's frames all lie below this address. */
  char *stack_top;
};

/* startup.c */
EXPORT void offsmith_device_start(const struct program *);
unsigned interface_version(void);
bool offer_device(void);
__attribute__((noreturn)) void device_fault(const char *action);
void *allocate_record(size_t size);

/* variables.c */
bool has_link_variable(const struct program *);
void register_variables(const struct program *);

/* memory.c */
void memory_create(void);
void memory_keep_host_view(void);
void memory_keep_device_view(void);
void *memory_allocate(size_t size);
/* As memory_allocate, but a lack of memory is a fault of the device. */
void *memory_for_own_use(size_t size);
bool memory_free(void *address);
size_t memory_capacity(void);
size_t memory_in_use(void);
/* Where the host reaches this range of device memory; null if the shared mapping lacks it. */
void *memory_window(const void *address, size_t size);

/* transfer.c */
void copy_to_device(void *to, const void *from, size_t size);
void copy_to_host(void *to, const void *from, size_t size);
void copy_within_device(void *to, const void *from, size_t size);
void fill_on_device(void *to, int byte, size_t size);

/* What the host asks of the device process. It answers with one byte when it has finished. */
enum { OPTION_WORDS = 16 };
struct request {
  enum { RUN_OPENMP, RUN_OPENACC, COPY } action;
  void (*body)(void *);
  void *data;
  void *options[OPTION_WORDS];
  const void *source;
  size_t size;
};

/* channel.c: both report false when the other process has gone. */
bool channel_send(int channel, const void *message, size_t size, int attached);
bool channel_receive(int channel, void *message, size_t size, int *attached);
enum { NOTHING_ATTACHED = -1 };

/* host_side.c */
void fork_device(const struct program *);
void perform(const struct request *);

/* device_side.c */
extern bool on_device;
__attribute__((noreturn)) void serve(int control);

/* isolation.c */
void hide_host_memory(char *stack_top);

/* queue.c */
struct queue;
struct operation {
  enum { LAUNCH, TRANSFER, CALL_BACK, AWAIT } kind;
  union {
    struct {
      void (*body)(void *);
      void *data;
    } launch;
    struct {
      void (*copy)(void *, const void *, size_t);
      void *to;
      const void *from;
      size_t size;
    } transfer;
    struct {
      void (*function)(void *);
      void *argument;
    } call_back;
    struct {
      struct queue *queue;
      uint64_t count;
    } await;
  };
  /* Device memory to free afterwards, or null. */
  void *scratch;
};
void queues_start(void);
void queues_make_room(size_t size);
bool queues_may_read_now(const void *host, size_t size);
struct queue *queue_create(void);
void queue_add(struct queue *, struct operation);
void queue_order(struct queue *first, struct queue *second);
void queue_finish(struct queue *);
bool queue_poll(struct queue *);
void operation_run(const struct operation *);

#endif
