/* Checking the readiness arguments, and turning them into a request. */
#include "terraform/wait/ready.h"

static const TfAttribute ready_attributes[] = { READY_ATTRIBUTES(0, NULL), { 0 } };

const TfType ready_block_type = { TF_TYPE_BLOCK, .attributes = ready_attributes };

bool validate_ignored_ip(const TfValue *value, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autoptr(GuestipError) problem = NULL;

    return guestip_request_add_ignored(request, tf_get_string(value, NULL), &problem) ||
           propagate_guestip_error(problem, error);
}

bool ready_validate_settle(TfCall *call, const TfValue *arguments, uint64_t timeout_ms)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_WAIT);

    guestip_request_set_timeout(request, timeout_ms);
    guestip_request_set_settle(request, milliseconds_in(tf_get_string(arguments, "settle")));
    if (guestip_request_validate(request, NULL))
        return true;
    return tf_error(call, tf_path_in(call, arguments, "settle"), "The wait cannot succeed",
                    "settle must be shorter than the time limit, which is %.10g s.",
                    (double)timeout_ms / 1000);
}

const char *ready_first_demand(const TfValue *arguments)
{
    static const char *const demands[] = { "routable", "settle",     "port",
                                           "ssh",      "cloud_init", "read_host_keys" };

    for (size_t i = 0; i < G_N_ELEMENTS(demands); i++) {
        if (tf_is_known(arguments, demands[i]) && !tf_is_empty(arguments, demands[i]))
            return demands[i];
    }
    return NULL;
}

bool ready_apply(const TfValue *arguments, VmWait *wait, GError **error)
{
    GuestipRequest *request = vm_wait_get_request(wait);
    g_auto(GStrv) ignored = tf_get_strv(arguments, "ignored_ips");
    g_autoptr(GuestipError) problem = NULL;

    for (char **block = ignored; *block; block++) {
        if (!guestip_request_add_ignored(request, *block, &problem))
            return propagate_guestip_error(problem, error);
    }
    guestip_request_set_routable(request, tf_get_bool(arguments, "routable"));
    if (vm_wait_get_mode(wait) != GUESTIP_MODE_WAIT)
        return true;

    guestip_request_set_settle(request, milliseconds_in(tf_get_nonempty(arguments, "settle")));
    guestip_request_set_port(request, (uint16_t)tf_get_int(arguments, "port"));
    guestip_request_set_ssh(request, tf_get_bool(arguments, "ssh"));
    guestip_request_set_cloud_init(request, tf_get_bool(arguments, "cloud_init"));
    if (tf_get_bool(arguments, "read_host_keys"))
        guestip_request_set_host_keys(request, GUESTIP_HOST_KEYS_REQUIRED);
    return true;
}
