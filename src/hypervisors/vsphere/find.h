/* Finds the VMs that a text names: by managed object id, UUID, name, pattern or inventory path. */
#pragma once

#include "hypervisors/vsphere/connection.h"

/* Implements the find entry of the Backend. The find waits until the inventory is current. */
void vsphere_find(Connection *connection, const char *text, GTask *task);

/* Answers the finds that wait, now that the inventory is current. */
void vsphere_finds_answer(Connection *connection, const VsphereInventory *inventory);

/* Fails the finds that wait with the error. If that is NULL, they wait for the next session. */
void vsphere_finds_note_lost_session(Connection *connection, const GError *error);
void vsphere_finds_fail_for_closing(Connection *connection);

/* Makes the next find for any text fetch the server's latest changes first. data is the
 * Connection. */
void vsphere_finds_forget_repeated(void *data);
