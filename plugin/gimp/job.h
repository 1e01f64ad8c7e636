/* Runs of the library inside GIMP: its thread preference and its progress bar. */
#pragma once

#include "sparse.h"

/* The number of threads in GIMP's preferences. */
int job_threads(void);
/* Starts GIMP's progress bar, and returns a job that moves it. */
SdJob job_in_gimp(const char *title);

/* One step of a longer job. */
typedef struct {
    const SdJob *whole;
    double from, to;
} JobPart;

/* A job whose progress from 0 to 1 is the whole's from `from` to `to`. It borrows the part. */
SdJob job_part(JobPart *part);

/* Call this before using a drawable. A folder of JPEG files, say, has no use for GEGL. */
void job_start_gegl(void);
