/* What bindgen reads: the core API, and the tables that a driver hands to the loader. */
#include <level_zero/ze_api.h>
#include <level_zero/ze_ddi.h>
