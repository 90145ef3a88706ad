#include "console.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Quick calls show no progress at all. */
static const double FIRST_PROGRESS_SECONDS = 0.3, PROGRESS_SECONDS = 0.1;

static volatile sig_atomic_t stop_signal;
static bool shows_progress, progress_visible;
static double next_progress;
static int output_errno;

double clock_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void note_signal(int number)
{
    if (number == SIGALRM) {
        raise(stop_signal);
    } else {
        stop_signal = number;
        signal(SIGALRM, note_signal);
        alarm(1);
    }
}

/* A signal cancels the work, which removes unfinished files. Another signal, or a second's wait, kills. */
static void stop_on(int number)
{
    struct sigaction before, action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void console_start(void)
{
    stop_on(SIGINT);
    stop_on(SIGTERM);
    stop_on(SIGHUP);
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends quietly, whatever the parent set */
    signal(SIGXFSZ, SIG_IGN); /* a quota is a failed write, like a full disk */
    shows_progress = isatty(STDERR_FILENO);
    next_progress = clock_seconds() + FIRST_PROGRESS_SECONDS;
}

static void clear_progress(void)
{
    if (progress_visible)
        fputs("\r\033[K", stderr);
    progress_visible = false;
}

static bool show_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    if (shows_progress && clock_seconds() >= next_progress) {
        fprintf(stderr, "\r%s", stage);
        if (total)
            fprintf(stderr, " %.0f%%", 100 * (double)done / (double)total);
        fputs("\033[K", stderr);
        progress_visible = true;
        next_progress = clock_seconds() + PROGRESS_SECONDS;
    }
    return !stop_signal;
}

spk_job console_job(int threads)
{
    return (spk_job){.threads = threads, .progress = show_progress};
}

static bool write_stream(void *stream, const void *bytes, size_t size)
{
    clear_progress();
    if (stream == stdout && shows_progress && isatty(STDOUT_FILENO))
        shows_progress = false; /* it would land inside a line of the result */
    if (stop_signal)
        return false;
    if (fwrite(bytes, 1, size, stream) == size || stream == stderr)
        return true;
    output_errno = errno;
    return false;
}

spk_sink standard_output(void)
{
    return (spk_sink){write_stream, stdout};
}

spk_sink standard_error(void)
{
    return (spk_sink){write_stream, stderr};
}

void console_say(const char *format, ...)
{
    char line[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (char *next = line; *next; next++)
        if (iscntrl((unsigned char)*next))
            *next = '?';
    clear_progress();
    fprintf(stderr, "%s\n", line);
}

int console_finish(const spk_error *failure)
{
    clear_progress();
    if (stop_signal)
        raise(stop_signal);
    if (fflush(stdout) != 0)
        output_errno = errno;
    if (ferror(stdout))
        console_say("synpack: standard output: %s", strerror(output_errno ? output_errno : EIO));
    else if (failure)
        console_say("%s", failure->message);
    return failure || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool fail(spk_error *err, spk_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    err->status = status;
    return false;
}

bool fail_in(spk_error *err, const char *path)
{
    spk_error cause = *err;
    return fail(err, cause.status, "%s: %s", path, cause.message);
}
