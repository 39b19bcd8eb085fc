/* Records what a handler reports: its diagnostics, and what is to become of the state. */
#include "terraform/plugin/compare.h"
#include "terraform/plugin/outcome.h"

static void diagnostic_free(void *data)
{
    TfDiagnostic *diagnostic = data;

    g_free(diagnostic->path);
    g_free(diagnostic->summary);
    g_free(diagnostic->detail);
    g_free(diagnostic);
}

TfCall *tf_call_new(const TfResource *resource, const TfValue *config, const TfValue *prior,
                    TfValue *state)
{
    TfCall *call = g_new0(TfCall, 1);

    *call = (TfCall){ .resource = resource, .config = config, .prior = prior, .state = state };
    call->outcome = g_new0(TfOutcome, 1);
    call->outcome->diagnostics = g_ptr_array_new_with_free_func(diagnostic_free);
    call->outcome->replace_paths = g_ptr_array_new_with_free_func(g_free);
    call->outcome->strings = g_string_chunk_new(1024);
    return call;
}

void tf_call_free(TfCall *call)
{
    if (!call)
        return;
    g_ptr_array_unref(call->outcome->diagnostics);
    g_ptr_array_unref(call->outcome->replace_paths);
    g_string_chunk_free(call->outcome->strings);
    g_free(call->outcome);
    tf_value_free(call->state);
    g_free(call);
}

void tf_call_set_state(TfCall *call, TfValue *state)
{
    tf_value_free(call->state);
    call->state = state;
}

/* Terraform records no state at all from a reply that has invalid UTF-8 in it, and it passes
 * control characters on to the terminal. */
static char *make_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const bool is_control = g_unichar_iscntrl(character) && *at != '\n' && *at != '\t';

        if (*at != '\r')
            g_string_append_unichar(printable, is_control ? 0xFFFD : character);
    }
    return g_string_free(printable, false);
}

G_GNUC_PRINTF(5, 0)
static void add_diagnostic(TfCall *call, bool is_error, const char *path, const char *summary,
                           const char *format, va_list arguments)
{
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    TfDiagnostic *diagnostic = g_new0(TfDiagnostic, 1);

    diagnostic->is_error = is_error;
    diagnostic->path = g_strdup(path);
    diagnostic->summary = make_printable(summary);
    diagnostic->detail = make_printable(detail);
    g_ptr_array_add(call->outcome->diagnostics, diagnostic);
}

bool tf_error(TfCall *call, const char *path, const char *summary, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_diagnostic(call, true, path, summary, format, arguments);
    va_end(arguments);
    return false;
}

void tf_warning(TfCall *call, const char *path, const char *summary, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_diagnostic(call, false, path, summary, format, arguments);
    va_end(arguments);
}

bool tf_set_error_path(TfCall *call, const char *path)
{
    call->outcome->error_path = path ? g_string_chunk_insert(call->outcome->strings, path) : NULL;
    return false;
}

bool tf_failed(const TfCall *call)
{
    for (unsigned i = 0; i < call->outcome->diagnostics->len; i++) {
        const TfDiagnostic *diagnostic = call->outcome->diagnostics->pdata[i];

        if (diagnostic->is_error)
            return true;
    }
    return false;
}

bool tf_call_run(TfCall *call, TfHandler handler, const char *summary)
{
    g_autoptr(GError) error = NULL;

    if (!handler || handler(call, &error))
        return !tf_failed(call);
    if (error)
        return tf_error(call, call->outcome->error_path, summary, "%s", error->message);
    if (!tf_failed(call))
        tf_error(call, NULL, summary, "No reason was given, which is a bug in guestip.");
    return false;
}

char *tf_call_describe(const TfCall *call)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < call->outcome->diagnostics->len; i++) {
        const TfDiagnostic *diagnostic = call->outcome->diagnostics->pdata[i];

        g_string_append_printf(text, "%s: %s: %s: %s\n", diagnostic->is_error ? "error" : "warning",
                               diagnostic->path ? diagnostic->path : "", diagnostic->summary,
                               diagnostic->detail);
    }
    return g_string_free(text, false);
}

const char *tf_path(TfCall *call, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(call->outcome->strings, path);
}

const char *tf_path_to_member(TfCall *call, const char *path, const char *name)
{
    return path && *path ? tf_path(call, "%s.%s", path, name) : tf_path(call, "%s", name);
}

const char *tf_path_to_item(TfCall *call, const char *path, size_t index)
{
    return tf_path(call, "%s.%zu", path, index);
}

/* Searches for that very value, and not for an equal one. The path is built from its end, as the
 * recursion returns. */
static bool find_path(const TfValue *root, const TfValue *wanted, GString *path)
{
    if (root == wanted)
        return true;

    for (size_t i = 0; i < tf_count(root, NULL); i++) {
        if (!find_path(tf_item(root, NULL, i), wanted, path))
            continue;

        const char *key = tf_key(root, NULL, i);
        g_autofree char *step = key ? g_strdup(key) : g_strdup_printf("%zu", i);
        if (path->len > 0)
            g_string_prepend_c(path, '.');
        g_string_prepend(path, step);
        return true;
    }
    return false;
}

const char *tf_path_in(TfCall *call, const TfValue *block, const char *name)
{
    g_autoptr(GString) path = g_string_new(NULL);

    if (!block || !(find_path(call->state, block, path) || find_path(call->config, block, path) ||
                    find_path(call->prior, block, path)))
        return NULL;
    return name ? tf_path_to_member(call, path->str, name) : tf_path(call, "%s", path->str);
}

void tf_refuse_apply(TfCall *call, const char *path, const char *text)
{
    tf_warning(call, path, "This change will be refused", "%s", text);
    call->outcome->refusal = g_string_chunk_insert(call->outcome->strings, text);
}

void tf_keep_state(TfCall *call)
{
    call->outcome->keeps_state = true;
    call->outcome->gone = false;
}

void tf_gone(TfCall *call)
{
    call->outcome->keeps_state = false;
    call->outcome->gone = true;
}

bool tf_changed(const TfCall *call, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path ? path : "", ".", -1);
    TfType storage = *TF_BLOCK(call->resource->attributes);
    const TfType *type = &storage;

    for (char **step = steps; *step && type; step++) {
        if (type->kind == TF_TYPE_BLOCK || type->kind == TF_TYPE_OBJECT) {
            const TfAttribute *attribute = tf_attribute_find(type->attributes, *step);

            type = attribute ? attribute->type : NULL;
        } else {
            type = tf_type_of_items(type, &storage);
        }
    }
    g_return_val_if_fail(type != NULL, false);
    return !tf_same(type, tf_get(call->prior, path), tf_get(call->state, path),
                    call->resource->like_sdkv2);
}

void tf_require_replace(TfCall *call, const char *path)
{
    g_ptr_array_add(call->outcome->replace_paths, g_strdup(path));
}

bool tf_terraform_has_exited(const TfCall *call)
{
    return g_cancellable_is_cancelled(call->outcome->terraform_exited);
}
