/* The C interface behind clstats/viennacl.h and clstats/eigen.h.
 *
 * R_GetCCallable("clstats", "clstats_get_api") gives a clstats_api_getter once the package is
 * loaded. Later versions only add members at the ends of these structures, which the package
 * allocates, so a compiled client keeps working. Call everything from R's own thread. */
#ifndef CLSTATS_API_H
#define CLSTATS_API_H

#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#include <Rinternals.h>
#include <stdint.h>

#define CLSTATS_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* Element (i, j), counted from 0, is element offset + i + j * stride of `memory`. */
typedef struct clstats_view {
  int64_t rows, cols, offset, stride;
  void* memory;  /* Host memory, or a cl_mem. It may be null if there are no elements. */
  void* device;  /* On the device: the cl_device_id, */
  void* context; /* the cl_context, */
  void* queue;   /* and the in-order cl_command_queue, on which all work must be queued. */
} clstats_view;

typedef struct clstats_api {
  int version;

  /* Lends the memory of a vclMatrix if `on_device`, and otherwise of a gpuMatrix. `type` is
   * "integer", "float" or "double". Returns null on failure, and never jumps. */
  const clstats_view* (*open_view)(SEXP object, int on_device, const char* type, int writable);
  void (*close_view)(const clstats_view* view);

  /* Why open_view() last failed: a kind such as "type" or "memory", and a message for the user. */
  const char* (*failure_kind)(void);
  const char* (*failure_message)(void);
} clstats_api;

typedef const clstats_api* (*clstats_api_getter)(void);

#ifdef __cplusplus
}
#endif

#endif
