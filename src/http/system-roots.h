/* Finds the file of root certificates that this system trusts. */
#pragma once

#include <curl/curl.h>

/* libcurl looks for root certificates only where the distribution that built it keeps them, but
 * guestip's portable archive brings Debian's libcurl to other distributions. If that file is
 * missing, this points the handle at the system's own. */
void system_roots_locate(CURL *easy);
