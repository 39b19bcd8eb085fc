/* The parts of libvirt_domain. Unless they say otherwise, they work on the call's state. */
#pragma once

#include "terraform/resources/libvirt/host.h"

#define NICS "network_interface"

/* Marks, as their serial numbers, the disks that no disk block stands for. */
#define CLOUDINIT_SERIAL "cloudinit"
#define IGNITION_SERIAL "ignition"

/* Of the element in <metadata> that holds the attribute `metadata`. */
#define METADATA_NAMESPACE "urn:guestip:terraform"

/* schema.c */
extern const TfAttribute domain_attributes[];
bool domain_validate(TfCall *call, GError **error);
bool domain_upgrade(TfCall *call, GError **error);

/* plan.c */
bool domain_plan(TfCall *call, GError **error);
/* What an update has to do. These answer the same in its plan and in the update itself. */
bool nic_needs_reserving(TfCall *call, size_t index);
bool domain_update_waits(TfCall *call);

/* definition.c */
/* Also puts what it chooses (MACs, WWNs, the networks' other identifier) in the state. */
xmlDoc *domain_definition(TfCall *call, virConnect *connection);
/* The kernel's command line that `cmdline` stands for. */
char *domain_command_line(const TfValue *domain);

/* machine.c: what the host can run. `arch` is NULL for the host's own. */
const xmlNode *machine_find_arch(const xmlNode *capabilities, const char *arch);
const char *machine_default(const char *arch);
const char *machine_canonical(const xmlNode *arch, const char *name);
const char *machine_alias(const xmlNode *arch, const char *canonical);
/* Whether `name` is `actual`, or an alias that meant it when the domain was defined. */
bool machine_matches(const xmlNode *arch, const char *name, const char *actual);
bool machine_has_kvm(const xmlNode *arch);

/* disks.c */
bool disks_define(TfCall *call, virConnect *connection, xmlNode *devices);
void disks_add_ignition(xmlNode *devices, const char *path, size_t index);
/* Moves CD-ROMs to SATA if the <domain> is a q35 machine, which has no IDE. */
void disks_move_off_ide(xmlNode *domain);
void disks_read(TfValue *state, virConnect *connection, const xmlNode *devices);
/* Whether two lists of disk blocks give a guest the same disks in the same places. */
bool disks_are_same(const TfValue *stored, const TfValue *configured);

/* cloudinit.c */
/* Of the image that the state names. */
char *cloudinit_path(TfCall *call, virConnect *connection);
bool cloudinit_change(TfCall *call, virDomain *domain);
const xmlNode *cloudinit_find_drive(const xmlNode *devices);

/* nics.c */
bool nics_define(TfCall *call, virConnect *connection, xmlNode *devices);
void nics_read(TfValue *state, virConnect *connection, const xmlNode *devices);
/* The attribute that says what a NIC is attached to, or NULL for user-mode NAT. */
const char *nic_attachment(const TfValue *nic);
/* Gives `to` the attachment of `from`, in all of its attributes. */
void nic_copy_attachment(TfValue *to, const TfValue *from);

/* read.c */
/* The stored definition, which is what was asked for: the live one has much added. */
xmlDoc *domain_describe(TfCall *call, virDomain *domain);
/* NULL, without a failure, if the domain is gone. */
virDomain *domain_find(TfCall *call);
/* All but the addresses. */
bool domain_read(TfCall *call, virDomain *domain);

/* import.c: what only an import reads, because libvirt rewrites it or adds its own. */
void domain_import(TfValue *state, const xmlNode *domain, const xmlNode *arch);

/* wait.c */
bool nic_is_awaited(const TfValue *nic);
bool domain_is_awaited(const TfValue *domain);
bool domain_wait(TfCall *call, GError **error);
bool domain_look(TfCall *call, GError **error);
