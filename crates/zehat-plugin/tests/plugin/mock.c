// A plugin whose device is the host's memory. It copies and fills, and compiles nothing. Macros give it flaws.
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "zehat_plugin.h"

#ifndef NAME
#define NAME "mock"
#endif
// Statements that spoil the table or the description of the device.
#ifndef TABLE
#define TABLE
#endif
#ifndef INFO
#define INFO
#endif
#ifndef MISALIGN
#define MISALIGN 0
#endif

#pragma GCC diagnostic ignored "-Wunused-parameter"

// The call that the variable MOCK_FAIL names returns MOCK_STATUS.
#define ENTER \
  if (getenv("MOCK_FAIL") && !strcmp(getenv("MOCK_FAIL"), __func__)) return atoi(getenv("MOCK_STATUS"))

static char *at(zehat_memory_t memory, uint64_t offset) { return (char *)(uintptr_t)memory + offset; }

static const char *error_text(void) { return "the mock says no"; }
static zehat_status_t device_count(uint32_t *count) { ENTER; return *count = 1, ZEHAT_OK; }
static zehat_status_t open_device(uint32_t index, zehat_device_t *device) { ENTER; return *device = 1, ZEHAT_OK; }
static zehat_status_t end(uint64_t handle) { return ZEHAT_OK; }
static zehat_status_t accept(uint64_t owner, zehat_event_t event) { return ZEHAT_OK; }
static zehat_status_t signal_event(zehat_queue_t queue, zehat_event_t *event) { ENTER; return *event = 1, ZEHAT_OK; }
static zehat_status_t host_wait(zehat_device_t device, zehat_event_t event, uint64_t time) { ENTER; return ZEHAT_OK; }
static zehat_status_t launch(zehat_queue_t queue, const zehat_launch_t *launch) { return ZEHAT_ERROR_UNSUPPORTED; }
static zehat_status_t free_memory(zehat_device_t device, zehat_memory_t memory) { return free(at(memory, 0)), ZEHAT_OK; }

static zehat_status_t device_info(uint32_t index, zehat_device_info_t *info) {
  ENTER;
  strcpy(info->name, "Mock device");
  info->format = ZEHAT_FORMAT_MODEL_TEXT;
  info->memory_bytes = info->max_buffer_bytes = info->local_memory_bytes = 1 << 28;
  info->compute_units = info->max_group_size = info->max_argument_bytes = 256;
  for (int axis = 0; axis < 3; axis++) info->max_group_dimensions[axis] = info->max_group_count[axis] = 256;
  INFO;
  return ZEHAT_OK;
}

static zehat_status_t allocate_memory(zehat_device_t device, uint32_t kind, uint64_t bytes, zehat_memory_t *memory,
                                      void **host) {
  ENTER;
  void *address;
  if (posix_memalign(&address, 64, bytes)) return ZEHAT_ERROR_OUT_OF_MEMORY;
  *memory = (uintptr_t)address;
  if (kind != ZEHAT_MEMORY_DEVICE) *host = at(*memory, MISALIGN);
  return ZEHAT_OK;
}

static zehat_status_t compile(zehat_device_t device, const zehat_program_t *program, zehat_kernel_info_t *kernel) {
  ENTER;
  return ZEHAT_ERROR_COMPILE;
}

static zehat_status_t create_queue(zehat_device_t device, uint32_t flags, zehat_queue_t *queue) {
  ENTER;
  return *queue = 1, flags & ~ZEHAT_QUEUE_COPY ? ZEHAT_ERROR_INVALID_ARGUMENT : ZEHAT_OK;
}

static zehat_status_t copy(zehat_queue_t queue, const zehat_copy_t *copy) {
  ENTER;
  return memcpy(at(copy->to, copy->to_offset), at(copy->from, copy->from_offset), copy->bytes), ZEHAT_OK;
}

static zehat_status_t fill(zehat_queue_t queue, const zehat_fill_t *fill) {
  ENTER;
  for (uint64_t i = 0; i < fill->bytes; i++) *at(fill->to, fill->to_offset + i) = fill->pattern[i % fill->pattern_bytes];
  return ZEHAT_OK;
}

#ifndef ENTRY
#define ENTRY zehat_plugin_entry
#endif

const zehat_plugin_t *ENTRY(uint16_t major, uint16_t minor) {
  // The second stands for the entries of a later version.
  static zehat_plugin_t tables[2];
  zehat_plugin_t *table = tables;
  *table = (zehat_plugin_t){
      .size = sizeof *table, .major = ZEHAT_ABI_MAJOR, .minor = ZEHAT_ABI_MINOR, .name = NAME,
      .error_text = error_text, .device_count = device_count, .device_info = device_info, .open_device = open_device,
      .close_device = end, .allocate_memory = allocate_memory, .free_memory = free_memory, .compile = compile,
      .create_queue = create_queue, .destroy_queue = end, .launch = launch, .copy = copy, .fill = fill,
      .signal_event = signal_event, .queue_wait = accept, .host_wait = host_wait, .release_event = accept,
  };
  TABLE;
  return table;
}
