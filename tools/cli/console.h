/* The process's side of a call: standard streams, the progress line, signals and the exit status. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "cli.h"

void console_start(void);
spk_job console_job(int threads);
/* One line on standard error, with control characters defused. */
__attribute__((format(printf, 1, 2))) void console_say(const char *format, ...);
/* Flushes, reports the failure if there is one, and returns the exit status. After Ctrl-C it dies of the
 * signal, so that a shell's loop stops too. */
int console_finish(const spk_error *failure);

#endif
