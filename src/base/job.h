/* Threads, progress and cancellation. A NULL job is the default one. */
#ifndef BASE_JOB_H
#define BASE_JOB_H

#include <synpack/base.h>

/* At least 1. */
int job_threads(const spk_job *job);

/* Reports progress, and fails with SPK_CANCELLED if told to stop. For the calling thread only. */
bool job_report(const spk_job *job, const char *stage, uint64_t done, uint64_t total, spk_error *err);

/* worker is below job_threads, and no two tasks with the same worker run at once. */
typedef bool job_task(void *context, size_t index, int worker, spk_error *err);

/* Runs task for each index below count, in parallel, with progress and cancellation. If tasks fail, the
 * error is that of the lowest index, whatever the number of threads. */
bool job_for_each(const spk_job *job, const char *stage, size_t count, job_task *task, void *context,
                  spk_error *err);

#endif
