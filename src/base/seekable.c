#include "base/seekable.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"

bool seekable_open(seekable *file, const char *path, spk_error *err)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *file = (seekable){.is_open = descriptor >= 0, .descriptor = descriptor};
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        return fail_reading(errno, err);
    if (S_ISDIR(facts.st_mode))
        return fail_reading(EISDIR, err);
    file->size = (uint64_t)facts.st_size;
    return S_ISREG(facts.st_mode) ||
           fail_input(err, "is read in parts, so it must be a file, not a pipe or a device");
}

bool seekable_read(const seekable *file, uint64_t offset, void *bytes, size_t size, spk_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail_input(err, "the file was cut short after it was opened");
        if (got < 0 && errno != EINTR)
            return fail_reading(errno, err);
        done += (size_t)MAX(got, 0);
    }
    return true;
}

void seekable_close(seekable *file)
{
    if (file->is_open)
        close(file->descriptor);
    *file = (seekable){0};
}
