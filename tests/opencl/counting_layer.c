// A layer for the OpenCL loader that counts what reaches a real driver. It leaves out transfers below 1 KiB, which
// are the runtime's own bookkeeping.
#include <stdint.h>
#include <string.h>

// Positions in `cl_icd_dispatch`.
enum { FROM_SOURCE = 26, BUILD = 30, READ = 48, WRITE = 49, ENTRIES = 256 };

// Uploads, downloads, builds, and programs made from OpenCL C.
_Atomic uint64_t counts[4];

static void *next[ENTRIES], *own[ENTRIES];

typedef int Transfer(void *, void *, uint32_t, size_t, size_t, void *, uint32_t, void *, void *);
typedef int Build(void *, uint32_t, void *, void *, void *, void *);
typedef void *FromSource(void *, uint32_t, void *, void *, int *);

static int upload(void *q, void *buffer, uint32_t block, size_t at, size_t size, void *host, uint32_t n, void *w, void *e) {
  counts[0] += size >= 1024;
  return ((Transfer *)next[WRITE])(q, buffer, block, at, size, host, n, w, e);
}

static int download(void *q, void *buffer, uint32_t block, size_t at, size_t size, void *host, uint32_t n, void *w, void *e) {
  counts[1] += size >= 1024;
  return ((Transfer *)next[READ])(q, buffer, block, at, size, host, n, w, e);
}

static int build(void *program, uint32_t n, void *devices, void *options, void *notify, void *user) {
  counts[2]++;
  return ((Build *)next[BUILD])(program, n, devices, options, notify, user);
}

static void *from_source(void *context, uint32_t n, void *strings, void *lengths, int *status) {
  counts[3]++;
  return ((FromSource *)next[FROM_SOURCE])(context, n, strings, lengths, status);
}

int clGetLayerInfo(uint32_t name, size_t room, uint32_t *out, size_t *size) {
  if (name != 0x4240) return -30;  // Only CL_LAYER_API_VERSION has an answer.
  if (out) *out = 100;
  if (size) *size = sizeof *out;
  return 0;
}

int clInitLayer(uint32_t entries, void *const *target, uint32_t *own_entries, void ***own_table) {
  *own_entries = entries < ENTRIES ? entries : ENTRIES;
  memcpy(next, target, *own_entries * sizeof *next);
  own[WRITE] = upload, own[READ] = download, own[BUILD] = build, own[FROM_SOURCE] = from_source;
  *own_table = own;
  return 0;
}
