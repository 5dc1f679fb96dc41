// Multiplies two matrices through a zehat plugin, checks the result, and shows a fault.
//
//     cc -I ../include host.c -o host -ldl
//     ./host PATH/libzehat_plugin.so matmul.zehat
//
// The kernel is model text, or a SPIR-V module whose entry `matmul` takes the same arguments.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zehat_plugin.h"

enum { N = 72, BYTES = N * N * sizeof(float) };

static const zehat_plugin_t *zehat;

static void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(1);
}

#define CHECK(call) ((call) == ZEHAT_OK ? (void)0 : fail(#call, zehat->error_text()))

static void load(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  zehat_plugin_entry_t entry = NULL;
  if (library) *(void **)&entry = dlsym(library, "zehat_plugin_entry");
  if (!entry) fail("cannot load the plugin", dlerror());
  zehat = entry(ZEHAT_ABI_MAJOR, ZEHAT_ABI_MINOR);
  if (zehat->major != ZEHAT_ABI_MAJOR) fail(path, "it has another major version");
}

static zehat_kernel_t compile(zehat_device_t device, const char *path, int is_spirv) {
  static char code[1 << 20];
  FILE *file = fopen(path, "rb");
  if (!file) fail(path, "cannot open it");
  zehat_program_t program = {.size = sizeof program, .format = ZEHAT_FORMAT_MODEL_TEXT, .code = code};
  program.code_bytes = fread(code, 1, sizeof code, file);
  if (!feof(file)) fail(path, "cannot read all of it");
  fclose(file);

  const zehat_parameter_t buffer = {ZEHAT_ARGUMENT_BUFFER, 0};
  const zehat_parameter_t parameters[] = {buffer, buffer, buffer, {ZEHAT_ARGUMENT_SCALAR, 8}};
  if (is_spirv) {
    program.format = ZEHAT_FORMAT_SPIRV;
    program.entry = "matmul";
    program.parameters = parameters;
    program.parameter_count = 4;
  }
  zehat_kernel_info_t info = {.size = sizeof info};
  CHECK(zehat->compile(device, &program, &info));
  return info.kernel;
}

static void copy(zehat_queue_t queue, zehat_memory_t to, zehat_memory_t from) {
  zehat_copy_t copy = {.size = sizeof copy, .to = to, .from = from, .bytes = BYTES};
  CHECK(zehat->copy(queue, &copy));
}

// Waits for all that is on the queue. The error text is about the wait until the next call, so it is printed here.
static zehat_status_t finish(zehat_device_t device, zehat_queue_t queue) {
  zehat_event_t event;
  CHECK(zehat->signal_event(queue, &event));
  zehat_status_t status = zehat->host_wait(device, event, UINT64_MAX);
  if (status != ZEHAT_OK) printf("%s\n", zehat->error_text());
  CHECK(zehat->release_event(device, event));
  return status;
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage", "host LIBRARY KERNEL.zehat|KERNEL.spv");
  const char *extension = strrchr(argv[2], '.');
  int is_spirv = extension && strcmp(extension, ".spv") == 0;
  load(argv[1]);

  zehat_device_info_t info = {.size = sizeof info};
  zehat_device_t device;
  zehat_queue_t queue;
  CHECK(zehat->device_info(0, &info));
  CHECK(zehat->open_device(0, &device));
  CHECK(zehat->create_queue(device, 0, &queue));
  zehat_kernel_t kernel = compile(device, argv[2], is_spirv);

  zehat_memory_t on_host[3], on_device[3];
  zehat_argument_t arguments[4] = {[3] = {.kind = ZEHAT_ARGUMENT_SCALAR, .value = N}};
  void *address[3];
  for (int i = 0; i < 3; i++) {
    CHECK(zehat->allocate_memory(device, ZEHAT_MEMORY_HOST, BYTES, &on_host[i], &address[i]));
    CHECK(zehat->allocate_memory(device, ZEHAT_MEMORY_DEVICE, BYTES, &on_device[i], NULL));
    arguments[i] = (zehat_argument_t){.kind = ZEHAT_ARGUMENT_BUFFER, .value = on_device[i], .bytes = BYTES};
  }
  // Small whole numbers, so that the product is exact.
  float *a = address[0], *b = address[1], *c = address[2];
  for (int i = 0; i < N * N; i++) a[i] = i % 17 - 8, b[i] = i % 13 - 5, c[i] = -0.5f;

  zehat_launch_t launch = {.size = sizeof launch, .argument_count = 4, .arguments = arguments, .kernel = kernel,
                           .global_size = {N, N, 1}, .group_size = {8, 8, 1}};
  copy(queue, on_device[0], on_host[0]);
  copy(queue, on_device[1], on_host[1]);
  CHECK(zehat->launch(queue, &launch));
  copy(queue, on_host[2], on_device[2]);
  if (finish(device, queue) != ZEHAT_OK) fail("matmul", "it did not finish");

  for (int row = 0; row < N; row++) {
    for (int col = 0; col < N; col++) {
      float sum = 0;
      for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + col];
      if (c[row * N + col] != sum) fail("matmul", "the product is wrong");
    }
  }
  printf("%s on %s: the %d x %d product is right\n", zehat->name, info.name, N, N);

  if (!is_spirv) {
    // With one element too few, the kernel reports a fault and stays within the buffer.
    arguments[2].bytes -= sizeof(float);
    CHECK(zehat->launch(queue, &launch));
    if (finish(device, queue) != ZEHAT_ERROR_FAULT) fail("matmul", "it did not fault");
  }
  CHECK(zehat->close_device(device));
  return 0;
}
