/* HOLD_LOCK(&mutex) locks a GMutex, and unlocks it when the enclosing block is left in any way. */
#pragma once

#include <glib.h>

#define HOLD_LOCK(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)
