#include "base/job.h"

#include <omp.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/numbers.h"

/* libgomp ends the process if it cannot start a thread, so an absurd request is capped. */
enum { MAX_THREADS = 256 };

int job_threads(const spk_job *job)
{
    int threads = job && job->threads > 0 ? job->threads : omp_get_max_threads();
    return MAX(1, MIN(threads, MAX_THREADS));
}

bool job_report(const spk_job *job, const char *stage, uint64_t done, uint64_t total, spk_error *err)
{
    if (job && job->progress && !job->progress(job->context, stage, done, total))
        return fail_as(err, SPK_CANCELLED, "cancelled");
    return true;
}

bool job_for_each(const spk_job *job, const char *stage, size_t count, job_task *task, void *context,
                  spk_error *err)
{
    /* Other threads may take every task, and the stage would go unreported. */
    if (count > 0 && !job_report(job, stage, 0, count, err))
        return false;
    atomic_size_t next = 0, first_failure = count;
#pragma omp parallel num_threads(job_threads(job)) if (count > 1)
    {
        int worker = omp_get_thread_num();
        spk_error own;
        for (size_t index = next++; index < first_failure; index = next++) {
            if ((worker != 0 || index == 0 || job_report(job, stage, index, count, &own)) &&
                task(context, index, worker, &own))
                continue;
#pragma omp critical(job_failure)
            if (index < first_failure) {
                first_failure = index;
                if (err)
                    *err = own;
            }
        }
    }
    return first_failure == count;
}
