/* Converts a provider's tables into the protocol's schemas. protobuf-c declares no string as const,
 * which is the reason for the casts, but it only reads them. */
#include "terraform/plugin/describe.h"
#include "terraform/protocol/message.h"

static size_t count_rows(const TfAttribute *attributes)
{
    size_t count = 0;

    while (attributes && attributes[count].name)
        count++;
    return count;
}

static char *type_text(Arena *arena, const TfType *type)
{
    return arena_take(arena, tf_type_to_json(type), g_free);
}

static Pb__Attribute *attribute_message(Arena *arena, const TfAttribute *row, bool like_sdkv2)
{
    Pb__Attribute *message = arena_message(arena, &pb__attribute__descriptor);
    const bool has_fallback = row->default_text || row->env;

    message->name = (char *)row->name;
    message->type = type_text(arena, row->type);
    message->description = (char *)row->doc;
    message->description_kind = PB__TEXT_KIND__MARKDOWN;
    message->required = (row->flags & TF_REQUIRED) != 0;
    message->optional =
        !message->required && (row->flags & TF_OPTIONAL || !(row->flags & TF_COMPUTED));
    /* Terraform lets only an SDKv2 resource plan a default for an attribute that is not computed.
     */
    message->computed = row->flags & TF_COMPUTED || (has_fallback && !like_sdkv2);
    message->sensitive = (row->flags & TF_SENSITIVE) != 0;
    message->deprecated = row->deprecated != NULL;
    return message;
}

static Pb__NestedBlock *nested_block_message(Arena *arena, const TfAttribute *row, bool like_sdkv2)
{
    Pb__NestedBlock *message = arena_message(arena, &pb__nested_block__descriptor);

    message->name = (char *)row->name;
    message->block = message_from_attributes(arena, row->type->attributes, row->doc, like_sdkv2);
    message->block->deprecated = row->deprecated != NULL;
    if (row->type->kind == TF_TYPE_BLOCK) {
        message->nesting = PB__NESTED_BLOCK__NESTING__SINGLE;
        return message;
    }
    message->nesting = row->type->kind == TF_TYPE_BLOCK_SET ? PB__NESTED_BLOCK__NESTING__SET
                                                            : PB__NESTED_BLOCK__NESTING__LIST;
    message->min_items = row->flags & TF_REQUIRED ? 1 : 0;
    message->max_items = row->max_items;
    return message;
}

Pb__Block *message_from_attributes(Arena *arena, const TfAttribute *attributes, const char *doc,
                                   bool like_sdkv2)
{
    Pb__Block *message = arena_message(arena, &pb__block__descriptor);

    message->description = (char *)doc;
    message->description_kind = PB__TEXT_KIND__MARKDOWN;
    message->attributes = arena_pointers(arena, count_rows(attributes));
    message->blocks = arena_pointers(arena, count_rows(attributes));
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        if (tf_attribute_is_only_block(row))
            message->blocks[message->n_blocks++] = nested_block_message(arena, row, like_sdkv2);
        else
            message->attributes[message->n_attributes++] =
                attribute_message(arena, row, like_sdkv2);
    }
    return message;
}

static Pb__NamedSchema **resource_messages(Arena *arena, const TfResource *const *resources,
                                           size_t *count)
{
    *count = 0;
    while (resources && resources[*count])
        ++*count;

    Pb__NamedSchema **messages = arena_pointers(arena, *count);
    for (size_t i = 0; i < *count; i++) {
        const TfResource *resource = resources[i];
        Pb__Schema *schema = arena_message(arena, &pb__schema__descriptor);

        schema->version = TF_SCHEMA_VERSION;
        schema->block = message_from_attributes(arena, resource->attributes, resource->doc,
                                                resource->like_sdkv2);
        messages[i] = arena_message(arena, &pb__named_schema__descriptor);
        messages[i]->name = (char *)resource->name;
        messages[i]->schema = schema;
    }
    return messages;
}

static Pb__Function *function_message(Arena *arena, const TfFunction *function)
{
    Pb__Function *message = arena_message(arena, &pb__function__descriptor);

    message->description = (char *)function->doc;
    message->returns = arena_message(arena, &pb__returns__descriptor);
    message->returns->type = type_text(arena, function->returns);
    message->parameters = arena_pointers(arena, count_rows(function->parameters));
    for (const TfAttribute *row = function->parameters; row->name; row++) {
        Pb__Parameter *parameter = arena_message(arena, &pb__parameter__descriptor);

        parameter->name = (char *)row->name;
        parameter->type = type_text(arena, row->type);
        parameter->description = (char *)row->doc;
        message->parameters[message->n_parameters++] = parameter;
    }
    return message;
}

Pb__NamedFunction **message_from_functions(Arena *arena, const TfFunction *const *functions,
                                           size_t *count)
{
    *count = 0;
    while (functions && functions[*count])
        ++*count;

    Pb__NamedFunction **messages = arena_pointers(arena, *count);
    for (size_t i = 0; i < *count; i++) {
        messages[i] = arena_message(arena, &pb__named_function__descriptor);
        messages[i]->name = (char *)functions[i]->name;
        messages[i]->function = function_message(arena, functions[i]);
    }
    return messages;
}

Pb__SchemaReply *message_from_provider(Arena *arena, const TfProvider *provider)
{
    Pb__SchemaReply *reply = arena_message(arena, &pb__schema_reply__descriptor);

    /* A provider's block is never planned, so its defaults make nothing computed. */
    reply->provider = arena_message(arena, &pb__schema__descriptor);
    reply->provider->block =
        message_from_attributes(arena, provider->attributes, provider->doc, true);
    reply->resources = resource_messages(arena, provider->resources, &reply->n_resources);
    reply->data_sources = resource_messages(arena, provider->data_sources, &reply->n_data_sources);
    reply->functions = message_from_functions(arena, provider->functions, &reply->n_functions);
    reply->capabilities = arena_message(arena, &pb__capabilities__descriptor);
    reply->capabilities->schema_call_is_optional = true;
    return reply;
}
