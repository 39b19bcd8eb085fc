/* The starter of the portable archive, which stands in the archive in place of each program. It
 * is linked statically, so it runs on any Linux. It starts the real program in libexec/ with a
 * dynamic loader and libraries that suit the host: either the archive's own, or the host's if
 * the host's libvirt needs those.
 *
 * The library folders are passed as arguments of the loader, and not in LD_LIBRARY_PATH, so that
 * no child process inherits them. The real programs are linked with -z nodefaultlib, so they get
 * no library of the host by accident. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __aarch64__
#define LOADER "ld-linux-aarch64.so.1"
#define MULTIARCH "aarch64-linux-gnu"
#else
#define LOADER "ld-linux-x86-64.so.2"
#define MULTIARCH "x86_64-linux-gnu"
#endif

/* The folder of the archive's own libraries. The loader expands $ORIGIN after it has split its
 * search path at colons, so this works even if the archive's path has a colon. */
#define OWN "$ORIGIN/../lib/guestip"

/* The shell's status for a program that is there but cannot be run. */
enum {
    EXIT_CANNOT_RUN = 126
};

/* Where the host keeps libvirt and glibc. All fields are zero if it has no libvirt that was
 * built for glibc. */
typedef struct {
    const char *folder; /* such as "/lib64"; the same folder under /usr is meant too */
    const char *loader_folder;
    int glibc_minor;
} HostLibraries;

static void fail(const char *path)
{
    fprintf(stderr, "guestip: cannot run %s: %s. Keep all of the archive's folders together.\n",
            path, strerror(errno));
    exit(EXIT_CANNOT_RUN);
}

static char *join(const char *first, const char *second, const char *third)
{
    char *text = NULL;

    if (asprintf(&text, "%s%s%s", first, second, third) < 0)
        fail(first);
    return text;
}

static bool exists(const char *first, const char *second, const char *third)
{
    char *path = join(first, second, third);
    const bool found = access(path, F_OK) == 0;

    free(path);
    return found;
}

/* Returns the 36 of glibc 2.36, from the banner in the folder's libc.so.6. Reading the file is
 * quicker than running it. The result is 0 for a file that is not glibc, such as the libc.so.6
 * of Alpine's gcompat. */
static int read_glibc_minor(const char *folder)
{
    static const char banner[] = "release version 2.";
    char *path = join(folder, "/", "libc.so.6");
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    int minor = 0;

    free(path);
    if (fd < 0)
        return 0;

    char *bytes = fstat(fd, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    close(fd);
    if (bytes == MAP_FAILED)
        return 0;

    const char *end = bytes + status.st_size;
    const char *found = memmem(bytes, status.st_size, banner, strlen(banner));
    if (found && memchr(found, '\0', end - found))
        minor = (int)strtol(found + strlen(banner), NULL, 10);
    munmap(bytes, status.st_size);
    return minor;
}

static HostLibraries find_host_libraries(void)
{
    static const char *const folders[] = { ("/lib/" MULTIARCH), "/lib64", "/lib" };

    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        const char *folder = folders[i];
        const char *loader_folder = exists(folder, "/", LOADER) ? folder : "/lib";

        if (!exists("/usr", folder, "/libvirt.so.0") || !exists(loader_folder, "/", LOADER))
            continue;

        const int minor = read_glibc_minor(folder);
        if (minor > 0)
            return (HostLibraries){ folder, loader_folder, minor };
    }
    return (HostLibraries){ 0 };
}

/* A process can load only one glibc and one GLib, and the host's libvirt may need the versions
 * that the host has. So the side with the newer glibc is searched first, and the other side only
 * supplies what is missing. */
static bool host_comes_first(const HostLibraries *host)
{
    return host->glibc_minor >= __GLIBC_MINOR__;
}

static char *choose_loader(const char *root, const HostLibraries *host)
{
    if (!host_comes_first(host))
        return join(root, "/lib/guestip/glibc/", LOADER);
    return join(host->loader_folder, "/", LOADER);
}

/* Returns the loader's search path. The archive's own libcurl always comes first, because
 * distributions give libcurl's symbols different versions, and the loader would warn of that at
 * each start. */
static char *choose_library_path(const HostLibraries *host)
{
    static const char bundled[] = OWN "/curl:" OWN "/glibc:" OWN "/bundled";

    if (!host->folder)
        return join(bundled, "", "");

    char *hosts = join(host->folder, ":/usr", host->folder);
    char *path = host_comes_first(host) ? join(OWN "/curl:", hosts, ":" OWN "/bundled")
                                        : join(bundled, ":", hosts);
    free(hosts);
    return path;
}

/* Cuts the last part off an absolute path, and returns that part. */
static const char *cut_last_part(char *path)
{
    char *slash = strrchr(path, '/');

    if (!slash)
        return "";
    *slash = '\0';
    return slash + 1;
}

int main(int argc, char **argv)
{
    /* Unlike /proc/self/exe, AT_EXECFN also works where /proc is not mounted. */
    const char *started = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    char root[PATH_MAX];

    if (argc < 1 || !realpath(started, root))
        fail(started);

    /* This program is in bin/ in the archive, but at the top of a provider's zip file. */
    const bool is_provider = strstr(cut_last_part(root), "terraform-provider-") != NULL;
    const char *name = is_provider ? "guestip-provider" : "guestip";
    if (!exists(root, "/libexec/", name))
        cut_last_part(root);

    char *program = join(root, "/libexec/", name);
    if (access(program, F_OK) != 0)
        fail(program);

    const HostLibraries host = find_host_libraries();
    char *loader = choose_loader(root, &host);
    char *opening[] = {
        loader, "--library-path", choose_library_path(&host), "--argv0", argv[0], program,
    };
    const size_t n_opening = sizeof opening / sizeof *opening;
    char **arguments = calloc(n_opening + argc, sizeof *arguments);

    if (!arguments)
        fail(program);
    memcpy(arguments, opening, sizeof opening);
    memcpy(arguments + n_opening, argv + 1, (argc - 1) * sizeof *argv);
    execv(loader, arguments);
    fail(loader);
}
