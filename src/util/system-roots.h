/* Where this system keeps the certificates that it trusts. */
#pragma once

#include <curl/curl.h>

/* libcurl knows only the place of the distribution that built it, and the archive brings Debian's
 * libcurl to all others. If no file is there, this gives the handle the system's own. */
void system_roots_locate(CURL *easy);
