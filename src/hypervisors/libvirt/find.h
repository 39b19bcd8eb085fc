/* Finds libvirt's domains by id, UUID, name or shell pattern. */
#pragma once

#include "hypervisors/libvirt/connection.h"

/* Implements Backend.find. The search runs on a worker. */
void libvirt_find(Connection *connection, const char *text, GTask *task);

/* Fails the tasks of all searches that are under way. Call it just before closing the workers. */
void libvirt_find_abandon_all(Connection *connection);
