/* Lends a connection's API client to the Terraform resources, which do not link the back end. */
#include "hypervisors/proxmox/connection.h"

ProxmoxApi *proxmox_connection_api(Connection *connection)
{
    return connection->api;
}
