/* guestip's own provider for the schema of Telmate/proxmox 3. Its provider block also takes the
 * address and the credentials under the names that bpg/proxmox uses. */
#include "terraform/plugin/provider-module.h"
#include "terraform/providers/telmate/configure.h"
#include "terraform/providers/telmate/resources.h"
#include "terraform/providers/telmate/vm/server-vm.h"

#define BPG_VARIABLE(name) .env = "PROXMOX_VE_" name ",PM_VE_" name
#define SECRET (TF_OPTIONAL | TF_SENSITIVE)

/* The addresses and the credentials have no .env here, because server-arguments.c reads their
 * variables. */
static const TfAttribute provider_attributes[] = {
    { "endpoint", &tf_string, TF_OPTIONAL,
      .doc = "The API's URL, such as `https://pve.lan:8006/`; or `PROXMOX_VE_ENDPOINT`." },
    { "api_token", &tf_string, SECRET,
      .doc = "`USER@REALM!NAME=SECRET`; or `PROXMOX_VE_API_TOKEN`." },
    { "username", &tf_string, TF_OPTIONAL, .doc = "`USER@REALM`; or `PROXMOX_VE_USERNAME`." },
    { "password", &tf_string, SECRET, .doc = "That user's; or `PROXMOX_VE_PASSWORD`." },
    { "auth_ticket", &tf_string, SECRET,
      .doc = "The ticket of an earlier login, preferred to a token or a password; or "
             "`PROXMOX_VE_AUTH_TICKET`." },
    { "csrf_prevention_token", &tf_string, SECRET,
      .doc = "Not needed: the ticket is renewed first, which gives a new one." },
    { "insecure", &tf_bool, TF_OPTIONAL,
      .doc = "Accepts any certificate; or `PROXMOX_VE_INSECURE`. Prefer `fingerprint`." },
    { "min_tls", &tf_string, TF_OPTIONAL, BPG_VARIABLE("MIN_TLS"), .one_of = "1.0,1.1,1.2,1.3",
      .doc = "Nothing below TLS 1.2 is ever used. `1.3` cannot be demanded, and is an error." },
    { "random_vm_ids", &tf_bool, TF_OPTIONAL,
      .doc = "A VM with no id gets a random free one instead of the lowest." },
    { "random_vm_id_start", &tf_int, TF_OPTIONAL, .default_text = "10000", .min = FIRST_VM_ID,
      .max = LAST_VM_ID, .doc = "The lowest random id." },
    { "random_vm_id_end", &tf_int, TF_OPTIONAL, .default_text = "99999", .min = FIRST_VM_ID,
      .max = LAST_VM_ID, .doc = "The highest random id." },
    { "tmp_dir", &tf_string, TF_OPTIONAL, BPG_VARIABLE("TMPDIR"),
      .doc = "Where a file is kept while it is uploaded." },
    { "otp", &tf_string, TF_OPTIONAL | TF_NOT_BUILT, .doc = "Use an API token." },

    { "pm_api_url", &tf_string, TF_OPTIONAL, .conflicts = "endpoint",
      .doc = "The API's URL, such as `https://pve.lan:8006/api2/json`; or `PM_API_URL`." },
    { "pm_api_token_id", &tf_string, TF_OPTIONAL,
      .doc = "`USER@REALM!NAME`; or `PM_API_TOKEN_ID`." },
    { "pm_api_token_secret", &tf_string, SECRET, .doc = "Its secret; or `PM_API_TOKEN_SECRET`." },
    { "pm_user", &tf_string, TF_OPTIONAL, .doc = "`USER@REALM`; or `PM_USER`." },
    { "pm_password", &tf_string, SECRET, .doc = "That user's; or `PM_PASS`." },
    { "pm_tls_insecure", &tf_bool, TF_OPTIONAL,
      .doc = "Accepts any certificate; or `PM_TLS_INSECURE`. Prefer `fingerprint`." },
    { "pm_http_headers", &tf_string, SECRET,
      .doc = "`NAME,VALUE[,NAME,VALUE]...`, for a proxy in front; or `PM_HTTP_HEADERS`." },
    { "pm_parallel", &tf_int, TF_OPTIONAL, .min = 1, .max = G_MAXINT32,
      .doc = "How many VMs are changed at once; by default any number. Waits for addresses do "
             "not count." },
    { "pm_timeout", &tf_int, TF_OPTIONAL, .env = "PM_TIMEOUT",
      .doc = "Seconds for one task; by default only the resource's limit holds." },
    { "pm_debug", &tf_bool, TF_OPTIONAL, .env = "PM_DEBUG",
      .doc = "Puts a line for each of the resources' requests in Terraform's log." },
    { "pm_log_enable", &tf_bool, TF_OPTIONAL, .doc = "Appends those lines to `pm_log_file`." },
    { "pm_log_file", &tf_string, TF_OPTIONAL, .default_text = "terraform-plugin-proxmox.log",
      .doc = "It gets the method, path and status, and never a parameter." },
    { "pm_log_levels", &tf_string_map, TF_OPTIONAL,
      .doc = "A `_default` of `warn` or above leaves the file empty. There are no other loggers." },
    { "pm_minimum_permission_check", &tf_bool, TF_OPTIONAL,
      .doc = "There is no check beforehand: a refused request names the missing privilege." },
    NOT_BUILT_ROW("pm_minimum_permission_list", &tf_string_list),
    NOT_BUILT_ROW("pm_dangerously_ignore_unknown_attributes", &tf_bool),
    { "pm_otp", &tf_string, TF_OPTIONAL | TF_NOT_BUILT, .doc = "Use an API token." },
    { "pm_proxy_server", &tf_string, TF_OPTIONAL | TF_NOT_BUILT,
      .doc = "Set the variable `https_proxy`." },

    { "ca_file", &tf_string, TF_OPTIONAL, .env = "SSL_CERT_FILE",
      .doc = "Trusted in place of the system's roots." },
    { "fingerprint", &tf_string, TF_OPTIONAL,
      .doc = "The SHA-256 of the one certificate to trust, as Proxmox shows it." },
    { 0 },
};

static const TfProvider *get_provider(void)
{
    static const TfResource *resources[] = {
        NULL, /* generated */
        &telmate_cloud_init_disk_resource,
        NULL,
    };
    static const TfProvider provider = {
        .name = "proxmox",
        .doc =
            "Creates VMs on Proxmox VE 7.4 to 9 in the schema of Telmate/proxmox 3.0.2-rc09, and "
            "waits for their addresses. It runs when a project has no real Proxmox provider, and "
            "always under the source `terraform.local/guestip/telmate`.\n\n"
            "**It has met only a simulator**, so read your first plans, and try it on VMs that "
            "you can lose. Do not give it a project for Telmate 2.x: like Telmate 3, it detaches "
            "the disks that are not declared.\n\n"
            "Give the address and the credentials either all in Telmate's arguments, which start "
            "with `pm_`, or all in bpg's. If the block has neither, `PROXMOX_VE_ENDPOINT` is "
            "preferred to `PM_API_URL`.",
        .attributes = provider_attributes,
        .resources = resources,
        .configure = telmate_provider_configure,
        .free = cluster_free,
    };

    resources[0] = telmate_vm_resource();
    return &provider;
}

const TfModule telmate_provider_module = { get_provider };
