/* The library's C interface (C99). Each call does what its namesake in modqcd.hpp does.
 *
 * Functions that can fail return MODQCD_OK, or another status with a message in
 * modqcd_last_error().
 *
 * Start each structure from zeros, as an initialiser does. Members that stay zero take their
 * default, and a null pointer for options or a filter stands for all defaults. Later releases add
 * members in place of `reserved`, so that no structure changes its size. */

#ifndef MODQCD_MODQCD_H
#define MODQCD_MODQCD_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming): this is C */

enum { MODQCD_OK = 0, MODQCD_FAILED = 1, MODQCD_BAD_INPUT = 2 };

/* The message of this thread's last failed call. */
const char* modqcd_last_error(void);

/* Fields */

enum {
  MODQCD_USER,
  MODQCD_GAUGE,
  MODQCD_PROPAGATOR,
  MODQCD_FERMION,
  MODQCD_FERMION_5D,
  MODQCD_EIGENVECTORS,
  MODQCD_COMPLEX
};
enum { MODQCD_BYTE = 1, MODQCD_FLOAT32 = 4, MODQCD_FLOAT64 = 8 };
enum { MODQCD_ALL_SITES, MODQCD_EVEN_SITES, MODQCD_ODD_SITES };

typedef struct modqcd_type {
  int kind;
  int element;
  int elements; /* per site; may be 0 for the kinds that have a fixed size */
} modqcd_type;

typedef struct modqcd_layout {
  int lattice[4];
  int origin[4];
  int extents[4];
  int sites;
  int axes[4];
  int even_first;
  const int64_t* positions;
  int64_t reserved[8];
} modqcd_layout;

size_t modqcd_local_sites(const modqcd_layout* layout);

/* Groups and streams */

typedef struct modqcd_session modqcd_session;
typedef struct modqcd_pending modqcd_pending;

enum { MODQCD_EVERY_PART = -1 };

typedef struct modqcd_group {
  int colour;
  int part; /* 0, unless a group size has cut the colour; or MODQCD_EVERY_PART */
} modqcd_group;

typedef struct modqcd_session_options {
  int group_size;
  int fields_in_flight;
  size_t packet_bytes;
  double report_after_seconds;
  double deadline_seconds;
  int64_t reserved[8];
} modqcd_session_options;

typedef struct modqcd_field {
  const char* name;
  modqcd_type type;
  const char* metadata;  /* may be null */
  size_t metadata_bytes; /* 0: up to the first NUL */
  int64_t reserved[8];
} modqcd_field;

typedef struct modqcd_send_options {
  int serial;
  int wire_element;
  int borrow;
  int64_t reserved[8];
} modqcd_send_options;

typedef struct modqcd_filter {
  const modqcd_group* from;
  int from_count;   /* 0: any group */
  const char* name; /* null: any name */
  int64_t reserved[8];
} modqcd_filter;

/* Made by the library only; release it with modqcd_offer_free. Its texts end in a NUL. */
typedef struct modqcd_offer {
  modqcd_group from;
  modqcd_field field;
  int lattice[4];
  int sites;
} modqcd_offer;

int modqcd_join(MPI_Comm world, int colour, const modqcd_session_options* options,
                modqcd_session** session);
MPI_Comm modqcd_communicator(const modqcd_session* session);

/* The same with Fortran's handles, for other languages. */
int modqcd_join_fortran(MPI_Fint world, int colour, const modqcd_session_options* options,
                        modqcd_session** session);
MPI_Fint modqcd_communicator_fortran(const modqcd_session* session);

modqcd_group modqcd_own_group(const modqcd_session* session);
/* Stores at most `room` groups, and returns how many there are. */
int modqcd_groups(const modqcd_session* session, modqcd_group* groups, int room);
/* `grid` may be null. */
int modqcd_split(const modqcd_session* session, const int lattice[4], const int* grid,
                 modqcd_layout* layout);

int modqcd_send(modqcd_session* session, const modqcd_group* to, int to_count,
                const modqcd_field* field, const modqcd_layout* layout, const void* records,
                size_t bytes, const modqcd_send_options* options);
int modqcd_can_send(modqcd_session* session, int* answer);
int modqcd_flush(modqcd_session* session);
/* To all groups if `to_count` is 0. */
int modqcd_end_streams(modqcd_session* session, const modqcd_group* to, int to_count);

/* Both set `*offer` to null if there is none. */
int modqcd_probe(modqcd_session* session, const modqcd_filter* filter, modqcd_offer** offer);
int modqcd_wait_for_offer(modqcd_session* session, const modqcd_filter* filter,
                          modqcd_offer** offer);
void modqcd_offer_free(modqcd_offer* offer);

int modqcd_receive(modqcd_session* session, const modqcd_offer* offer, modqcd_type type,
                   const modqcd_layout* layout, void* records, size_t bytes);
int modqcd_decline(modqcd_session* session, const modqcd_offer* offer);

int modqcd_promise_acknowledgements(modqcd_session* session);
/* Keep the offer until then, and free it afterwards. */
int modqcd_acknowledge(modqcd_session* session, const modqcd_offer* offer);

/* modqcd_wait must follow, and releases `pending` whatever it returns. */
int modqcd_start_receive(modqcd_session* session, const modqcd_offer* offer, modqcd_type type,
                         const modqcd_layout* layout, void* records, size_t bytes,
                         modqcd_pending** pending);
int modqcd_test(modqcd_pending* pending, int* is_complete);
int modqcd_wait(modqcd_pending* pending);

/* Finishes the session and releases it. If it fails, the session stays, and MPI_Finalize aborts. */
int modqcd_finish(modqcd_session* session);

/* The solver */

typedef struct modqcd_solver modqcd_solver;

enum { MODQCD_DOMAIN_WALL, MODQCD_CLOVER };

typedef struct modqcd_action {
  double mass;
  double m5;
  int ls;
  double b; /* with b = c = 0, Shamir's b = 1 */
  double c;
  const double* b_slices; /* if not null, `ls` values in place of b */
  const double* c_slices;
  double boundary[4][2]; /* real and imaginary part; all zero: antiperiodic in time */
  int64_t kind;
  double csw;
  double xi_0; /* this and the next two all zero: isotropic */
  double nu;
  double csw_time;
  int64_t reserved[3];
} modqcd_action;

/* Antiperiodic in time. Shamir's action has b = 1 and c = 0. */
modqcd_action modqcd_moebius(double mass, double m5, int ls, double b, double c);
/* Likewise. Wilson's action has csw = 0. */
modqcd_action modqcd_clover(double mass, double csw);

typedef struct modqcd_solver_options {
  double tolerance;
  int max_iterations;
  const int* device;
  int64_t reserved[8];
} modqcd_solver_options;

typedef struct modqcd_solve_report {
  double true_residual;
  int iterations;
  int64_t reserved[8];
} modqcd_solve_report;

int modqcd_solver_create(MPI_Comm ranks, const modqcd_layout* layout, int element,
                         const void* links, size_t bytes, const modqcd_action* action,
                         const modqcd_solver_options* options, modqcd_solver** solver);
/* `bytes` is the size of each buffer. `report` may be null. */
int modqcd_solve(modqcd_solver* solver, modqcd_type type, const void* source, void* solution,
                 size_t bytes, modqcd_solve_report* report);
void modqcd_solver_free(modqcd_solver* solver);

/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
