/* Calls every function of the table, rightly and wrongly, on each engine. */

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "multiprogs.h"

static const mp_api *mp;

static void check(mp_error *error, const char *wanted, int line)
{
    const char *report = mp->error_report(error);
    if (wanted ? !strstr(report, wanted) : error != NULL) {
        fprintf(stderr, "line %d: got \"%s\"\n", line, report);
        assert(false);
    }
    mp->free_error(error);
}
#define WORKS(call) check(call, NULL, __LINE__)
#define FAILS(call, wanted) check(call, wanted, __LINE__)
#define BUILTIN(name)                                                                              \
    static mp_error *name(mp_vm *vm, void *user, const mp_value *in, uint32_t count, mp_value *out)

static const mp_global *global(mp_vm *vm, const char *name, mp_type type)
{
    const mp_global *found;
    WORKS(mp->find_global(vm, name, type, &found));
    return found;
}

static mp_value call(mp_vm *vm, const char *name, float argument)
{
    mp_value value = {{argument}};
    WORKS(mp->call(vm, global(vm, name, MP_FUNCTION), &value, 1, &value));
    return value;
}

/* In small pieces, to show that they add up. */
static bool read_file(void *folder, const char *name, mp_file *file)
{
    char path[4096], piece[100];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    FILE *stream = fopen(path, "rb");
    for (size_t length; stream && (length = fread(piece, 1, sizeof piece, stream));)
        mp->append_file(file, piece, length);
    return stream && fclose(stream) == 0;
}

BUILTIN(from_c)
{
    assert(count == 2 && in[MP_MAX_ARGUMENTS - 1].integer == 0);
    out->number = in[0].number + in[1].vector[2] + *(float *)user;
    return in[0].number < 0 ? mp->new_error("too small") : NULL;
}

BUILTIN(call_back) { return mp->call(vm, global(vm, "relay", MP_FUNCTION), &(mp_value){{-1}}, 1, out); }

BUILTIN(end_vm)
{
    mp->destroy(vm);
    return NULL;
}

BUILTIN(doubling)
{
    mp_error *error = mp->call_function(vm, mp->wrapped(vm, *(const mp_hook **)user), in, count, out);
    out->number *= 2;
    return error;
}

static void calls_and_hooks(mp_vm *vm)
{
    assert(call(vm, "relay", 10).number == 113);
    const mp_hook *hook;
    WORKS(mp->hook(vm, "relay", doubling, &hook, &hook));
    assert(call(vm, "relay", 10).number == 226);
    WORKS(mp->unhook(vm, hook));
    assert(call(vm, "relay", 10).number == 113);

    mp_error *error = mp->call(vm, global(vm, "outer", MP_FUNCTION), NULL, 0, NULL);
    mp_frame inner, outer;
    assert(strcmp(mp->error_message(error), "too small") == 0);
    assert(mp->error_frame(error, 0, &inner) && mp->error_frame(error, 1, &outer));
    assert(strcmp(inner.function, "relay") == 0 && strcmp(inner.file, "subject.qc") == 0);
    assert(strcmp(outer.progs, "subject.dat") == 0 && outer.line == 17 && outer.statement > 0);
    assert(!mp->error_frame(error, 2, &outer));
    mp->free_error(error);
    FAILS(mp->call(vm, global(vm, "spin", MP_FUNCTION), NULL, 0, NULL), "budget of 1000");
}

static void entities_and_globals(mp_vm *vm, const mp_field *note)
{
    const mp_field *health;
    mp_value entity = {{0}}, value = {{0}};
    WORKS(mp->find_field(vm, "health", MP_FLOAT, &health));
    WORKS(mp->claim_entity(vm, 3, &entity.entity));
    assert(entity.entity == 3 * mp->entity_size(vm) && mp->next_entity(vm, 0) == entity.entity);
    WORKS(mp->set_global(vm, global(vm, "self", MP_ENTITY), &entity));
    mp_function spawn = mp->spawn_function(vm, "item_health");
    WORKS(mp->call_function(vm, spawn, NULL, 0, NULL));

    enum { TIME = 31 };
    float *fields = mp->entity_fields(vm, entity.entity), *globals = mp->system_globals(vm);
    fields[mp->field_offset(health) / sizeof *fields] += 5;
    globals[TIME] = 100;
    WORKS(mp->set_global(vm, global(vm, "place", MP_VECTOR), &(mp_value){{1, 2, 3}}));
    assert(call(vm, "height", 0).number == 133);
    WORKS(mp->get_global(vm, global(vm, "place", MP_VECTOR), &value));
    assert(value.vector[1] == 2);

    WORKS(mp->new_string(vm, "kept", &value.string));
    WORKS(mp->set_field(vm, entity.entity, note, &value));
    mp->end_frame(vm);
    WORKS(mp->get_field(vm, entity.entity, note, &value));
    assert(strcmp(mp->text(vm, value.string), "kept") == 0);

    WORKS(mp->release_entity(vm, entity.entity));
    assert(mp->next_entity(vm, 0) == 0);
    mp->protect_world(vm, true);
    WORKS(mp->set_global(vm, global(vm, "self", MP_ENTITY), &(mp_value){{0}}));
    FAILS(mp->call_function(vm, spawn, NULL, 0, NULL), "field of the world");
}

static void addons(mp_vm *vm)
{
    assert(strcmp(mp->next_notice(vm), "absent.dat: no such file") == 0);
    WORKS(mp->load_addon(vm, "addon.dat"));
    const mp_global *loads = global(vm, "loads", MP_FLOAT);
    assert(strcmp(mp->text(vm, call(vm, "describe", 12).string), "12") == 0);
    assert(strstr(mp->next_notice(vm), "addon.dat: switched off") && !mp->next_notice(vm));

    mp_value value;
    WORKS(mp->reload_addon(vm, "addon.dat"));
    WORKS(mp->get_global(vm, loads, &value));
    assert(value.number == 2);
    WORKS(mp->unload_addon(vm, "addon.dat"));
    FAILS(mp->get_global(vm, loads, &value), "there is no loads");
}

static void mistakes(mp_vm *vm, const char *folder, const mp_field *note)
{
    mp_vm *other = vm;
    const mp_global *found, *relay = global(vm, "relay", MP_FUNCTION);
    mp_value values[MP_MAX_ARGUMENTS + 1] = {0};
    FAILS(mp->create(folder, "absent.dat", NULL, 0, &other), "absent.dat: no such file");
    assert(other == NULL);
    FAILS(mp->create(folder, "subject.dat", &(mp_setting){99, 0}, 1, &other), "no setting 99");
    FAILS(mp->create(folder, NULL, NULL, 0, &other), "main is NULL");
    FAILS(mp->init_entities(NULL), "vm is NULL");
    FAILS(mp->find_global(vm, "relya", MP_FUNCTION, &found), "did you mean relay?");
    FAILS(mp->find_global(vm, "relay", 99, &found), "99 is not an mp_type");
    FAILS(mp->find_field(vm, "health", MP_VECTOR, &note), "there is no field .vector health");
    FAILS(mp->get_field(vm, 4, note, values), "bad entity 0x4");
    FAILS(mp->get_field(vm, 0, note, values), "the handle is NULL");
    FAILS(mp->claim_entity(vm, 10, &values->entity), "all 10 entities are in use");
    FAILS(mp->call(vm, relay, values, MP_MAX_ARGUMENTS + 1, NULL), "at most 8 arguments");
    FAILS(mp->call(vm, relay, NULL, 1, NULL), "arguments is NULL");
    FAILS(mp->call(vm, global(vm, "time", MP_FLOAT), NULL, 0, NULL), "time is not a function");
    FAILS(mp->call_function(vm, 12345, NULL, 0, NULL), "not a function");
    assert(!mp->entity_fields(vm, 4) && !*mp->text(vm, 0x7fffffff) && !*mp->text(NULL, 1));

    WORKS(mp->create(folder, "subject.dat", NULL, 0, &other));
    FAILS(mp->call(other, relay, NULL, 0, NULL), "belongs to another VM");
    mp->destroy(other);
    mp->destroy(NULL);
}

static void run(char *folder, uint64_t engine)
{
    const mp_setting settings[] = {
        {MP_SET_ENGINE, engine}, {MP_SET_BUDGET, 1000}, {MP_SET_ISOLATE, 1}, {MP_SET_MAX_ENTITIES, 10},
    };
    mp_vm *vm;
    const mp_field *note;
    float bonus = 100;
    WORKS(mp->create_with_reader(read_file, folder, "subject.dat", settings, 4, &vm));
    mp->define_plain_builtins(vm);
    WORKS(mp->define_builtin(vm, 100, "from_c", from_c, &bonus));
    WORKS(mp->define_builtin(vm, 101, "call_back", call_back, NULL));
    WORKS(mp->define_builtin(vm, 102, "end_vm", end_vm, NULL));
    WORKS(mp->add_field(vm, "note", MP_STRING, &note));
    WORKS(mp->start(vm, (const char *[]){"absent.dat"}, 1));
    WORKS(mp->init_entities(vm));

    calls_and_hooks(vm);
    entities_and_globals(vm, note);
    addons(vm);
    mistakes(vm, folder, note);
    assert(call(vm, "last_words", 0).number == 7);
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    mp = multiprogs_get_api(MP_API_VERSION);
    run(argv[1], MP_ENGINE_REFERENCE);
    run(argv[1], MP_ENGINE_FAST);
}
