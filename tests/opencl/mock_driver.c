// An OpenCL driver with one GPU that stores and copies at once, has 16 MiB that it hands out at first use, and builds
// nothing. It reads the byte of a blocking write at once, but stores it only when that write is waited for, or else
// after the next command, as a real driver may.
// -DEMPTY gives it no device, -DBROKEN fails its device list, and -DCRASHED fails every queued command.
// -DHUNG poses as Intel's, whose commands never end and fail only once someone has blocked on one.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, NOT_FOUND = -1, ALLOCATION_FAILURE = -4, OUT_OF_RESOURCES = -5, BUILD_FAILURE = -11, INVALID_VALUE = -30 };

typedef struct {
  void **dispatch;
  size_t size;
  char *bytes;
} Object;

static void *dispatch[256];
static Object platform = {dispatch}, device = {dispatch}, anything = {dispatch};

static int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out) {
  if (out && room < size) return INVALID_VALUE;
  if (out) memcpy(out, value, size);
  if (size_out) *size_out = size;
  return OK;
}
#define TEXT(text) return answer(text, sizeof text, room, out, size)
#define VALUE(type, ...) return answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, out, size)

static int list_one(Object *one, Object **out, uint32_t *count) {
  if (out) *out = one;
  if (count) *count = 1;
  return OK;
}

static void *made(void *object, int *status) {
  if (status) *status = OK;
  return object;
}

static int platform_ids(uint32_t room, Object **out, uint32_t *count) { return list_one(&platform, out, count); }

static int platform_info(void *self, uint32_t name, size_t room, void *out, size_t *size) {
  switch (name) {
    case 0x901: TEXT("OpenCL 1.2 mock");
    case 0x904: TEXT("cl_khr_icd");
#ifdef HUNG
    case 0x903: TEXT("Intel");
#endif
    default: TEXT("Mock");
  }
}

static int device_ids(void *self, uint64_t type, uint32_t room, Object **out, uint32_t *count) {
  if (count) *count = 0;
#if defined EMPTY
  return NOT_FOUND;
#elif defined BROKEN
  return OUT_OF_RESOURCES;
#else
  return list_one(&device, out, count);
#endif
}

static int device_info(void *self, uint32_t name, size_t room, void *out, size_t *size) {
  switch (name) {
    case 0x1000: VALUE(uint64_t, 4);                          // a GPU
    case 0x1001: case 0x1002: VALUE(uint32_t, 1);             // vendor, compute units
    case 0x1004: case 0x1017: VALUE(size_t, 1024);            // group size, argument bytes
    case 0x1005: VALUE(size_t, 1024, 1024, 64);               // group dimensions
    case 0x1010: case 0x101f: VALUE(uint64_t, 1 << 30);       // the memory that it claims
    case 0x101b: VALUE(uint64_t, 0);                          // float features
    case 0x1023: VALUE(uint64_t, 32 << 10);                   // local memory
    case 0x1026: case 0x1027: case 0x1028: VALUE(uint32_t, 1);  // little-endian, available, has a compiler
    case 0x102b: TEXT("Mock GPU");
    case 0x102d: case 0x1030: TEXT("");                       // driver version, extensions
    case 0x102e: TEXT("FULL_PROFILE");
    case 0x102f: TEXT("OpenCL 1.2 mock");
    default: return INVALID_VALUE;
  }
}

static int succeed(void) { return OK; }
static void *context(void *p, uint32_t n, void *d, void *f, void *u, int *status) { return made(&anything, status); }
static void *queue(void *c, void *d, uint64_t p, int *status) { return made(&anything, status); }
static void *program(void *c, uint32_t n, void *s, void *l, int *status) { return made(&anything, status); }
static int build(void) { return BUILD_FAILURE; }
static int build_log(void *p, void *d, uint32_t name, size_t room, void *out, size_t *size) { TEXT("the mock builds nothing"); }

static void *buffer(void *c, uint64_t flags, size_t size, void *host, int *status) {
  Object *object = malloc(sizeof *object);
  *object = (Object){dispatch, size, size <= 16 << 20 ? aligned_alloc(64, (size + 63) / 64 * 64) : NULL};
  return made(object, status);
}

static int release_buffer(Object *self) {
  free(self->bytes);
  free(self);
  return OK;
}

static char *late_place, late_byte;

static int land(void) {
  if (late_place) *late_place = late_byte;
  late_place = NULL;
  return OK;
}

static int marker(void *q, uint32_t n, void *waits, Object **event) {
  if (event) *event = &anything;
  return land();
}

static int read_buffer(void *q, Object *from, uint32_t block, size_t at, size_t size, void *to, uint32_t n, void *w, Object **event) {
  return from->bytes ? memcpy(to, from->bytes + at, size), marker(q, n, w, event) : ALLOCATION_FAILURE;
}

static int write_buffer(void *q, Object *to, uint32_t block, size_t at, size_t size, void *from, uint32_t n, void *w, Object **event) {
  if (to->bytes && block && size == 1) {
    marker(q, n, w, event);
    late_place = to->bytes + at, late_byte = *(char *)from;
    return OK;
  }
  return to->bytes ? memcpy(to->bytes + at, from, size), marker(q, n, w, event) : ALLOCATION_FAILURE;
}

static int copy_buffer(void *q, Object *from, Object *to, size_t start, size_t at, size_t size, uint32_t n, void *w, Object **event) {
  return write_buffer(q, to, 0, at, size, from->bytes + start, n, w, event);
}

static int fill_buffer(void *q, Object *to, char *pattern, size_t period, size_t at, size_t size, uint32_t n, void *w, Object **event) {
  if (!to->bytes) return ALLOCATION_FAILURE;
  for (size_t i = 0; i < size; i++) to->bytes[at + i] = pattern[i % period];
  return marker(q, n, w, event);
}

static void *map_buffer(void *q, Object *self, uint32_t block, uint64_t flags, size_t at, size_t size, uint32_t n, void *w, void *e, int *status) {
  *status = self->bytes ? OK : ALLOCATION_FAILURE;
  return self->bytes;
}

static _Atomic int has_blocked;

static int wait_for_events(void) {
  has_blocked = 1;
  return land();
}

static int event_status(void *self, uint32_t name, size_t room, void *out, size_t *size) {
#if defined CRASHED
  VALUE(int32_t, OUT_OF_RESOURCES);
#elif defined HUNG
  VALUE(int32_t, has_blocked ? OUT_OF_RESOURCES : 2);
#else
  VALUE(int32_t, 0);
#endif
}

// The positions are those of `cl_icd_dispatch`.
static void *dispatch[256] = {
    [0] = platform_ids, [1] = platform_info, [2] = device_ids, [3] = device_info, [4] = context, [7] = succeed,
    [9] = queue, [11] = succeed, [14] = buffer, [18] = release_buffer, [26] = program, [29] = succeed, [30] = build,
    [33] = build_log, [41] = wait_for_events, [42] = event_status, [43] = succeed, [44] = succeed, [46] = succeed,
    [47] = land, [48] = read_buffer, [49] = write_buffer, [50] = copy_buffer, [56] = map_buffer, [58] = succeed,
    [102] = fill_buffer, [105] = marker, [106] = marker,
};

void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return platform_ids;
  return strcmp(name, "clGetPlatformInfo") ? NULL : platform_info;
}
