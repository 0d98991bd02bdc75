/* Pins what a program that was built with an older header relies on. Only ever add to this file. */

#include "multiprogs.h"

#define SAME(a, b) _Static_assert((a) == (b), #a)
#define AT(index, member, result, ...)                                                             \
    SAME(offsetof(mp_api, member), 8 + (index) * sizeof(void *));                                  \
    SAME(_Generic(((mp_api *)0)->member, result(*)(__VA_ARGS__): 1, default: 0), 1)

/* Version 1 */
AT(0, new_error, mp_error *, const char *);
AT(1, free_error, void, mp_error *);
AT(2, error_message, const char *, const mp_error *);
AT(3, error_report, const char *, const mp_error *);
AT(4, error_frame, bool, const mp_error *, uint32_t, mp_frame *);
AT(5, create, mp_error *, const char *, const char *, const mp_setting *, size_t, mp_vm **);
AT(6, create_with_reader, mp_error *, mp_reader, void *, const char *, const mp_setting *, size_t,
   mp_vm **);
AT(7, append_file, void, mp_file *, const void *, size_t);
AT(8, destroy, void, mp_vm *);
AT(9, start, mp_error *, mp_vm *, const char *const *, size_t);
AT(10, init_entities, mp_error *, mp_vm *);
AT(11, end_frame, void, mp_vm *);
AT(12, next_notice, const char *, mp_vm *);
AT(13, load_addon, mp_error *, mp_vm *, const char *);
AT(14, unload_addon, mp_error *, mp_vm *, const char *);
AT(15, reload_addon, mp_error *, mp_vm *, const char *);
AT(16, define_builtin, mp_error *, mp_vm *, uint32_t, const char *, mp_builtin, void *);
AT(17, define_plain_builtins, void, mp_vm *);
AT(18, hook, mp_error *, mp_vm *, const char *, mp_builtin, void *, const mp_hook **);
AT(19, wrapped, mp_function, mp_vm *, const mp_hook *);
AT(20, unhook, mp_error *, mp_vm *, const mp_hook *);
AT(21, find_global, mp_error *, mp_vm *, const char *, mp_type, const mp_global **);
AT(22, get_global, mp_error *, mp_vm *, const mp_global *, mp_value *);
AT(23, set_global, mp_error *, mp_vm *, const mp_global *, const mp_value *);
AT(24, call, mp_error *, mp_vm *, const mp_global *, const mp_value *, uint32_t, mp_value *);
AT(25, call_function, mp_error *, mp_vm *, mp_function, const mp_value *, uint32_t, mp_value *);
AT(26, spawn_function, mp_function, mp_vm *, const char *);
AT(27, find_field, mp_error *, mp_vm *, const char *, mp_type, const mp_field **);
AT(28, add_field, mp_error *, mp_vm *, const char *, mp_type, const mp_field **);
AT(29, get_field, mp_error *, mp_vm *, mp_entity, const mp_field *, mp_value *);
AT(30, set_field, mp_error *, mp_vm *, mp_entity, const mp_field *, const mp_value *);
AT(31, claim_entity, mp_error *, mp_vm *, uint32_t, mp_entity *);
AT(32, release_entity, mp_error *, mp_vm *, mp_entity);
AT(33, next_entity, mp_entity, mp_vm *, mp_entity);
AT(34, entity_size, uint32_t, mp_vm *);
AT(35, protect_world, void, mp_vm *, bool);
AT(36, new_string, mp_error *, mp_vm *, const char *, mp_string *);
AT(37, text, const char *, mp_vm *, mp_string);
AT(38, system_globals, void *, mp_vm *);
AT(39, entity_fields, void *, mp_vm *, mp_entity);
AT(40, field_offset, uint32_t, const mp_field *);

SAME(offsetof(mp_api, size), 4);
SAME(sizeof(mp_value), 12);
SAME(offsetof(mp_setting, value), _Alignof(uint64_t));
SAME(offsetof(mp_frame, statement), 3 * sizeof(void *) + 4);
SAME(MP_SET_STRING_BYTES, 9);

/* The library's table is as long as the header's. */
int main(void)
{
    const mp_api *api = multiprogs_get_api(MP_API_VERSION);
    if (api->version != MP_API_VERSION || api->size != sizeof *api)
        return 1;
    return multiprogs_get_api(0) || multiprogs_get_api(MP_API_VERSION + 1);
}
