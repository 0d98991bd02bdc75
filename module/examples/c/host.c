/* An engine in miniature. It runs game.dat with the addon armour.dat, from the folder that it is
 * given. docs/embedding.md says how to build all three. */

#include <stdio.h>
#include <stdlib.h>

#include "multiprogs.h"

static const mp_api *mp;

static void must(mp_error *error)
{
    if (error) {
        fprintf(stderr, "%s\n", mp->error_report(error));
        mp->free_error(error);
        exit(EXIT_FAILURE);
    }
}

static mp_error *print(mp_vm *vm, void *stream, const mp_value *arguments, uint32_t count,
                       mp_value *result)
{
    (void)result;
    for (uint32_t index = 0; index < count; index++)
        if (fputs(mp->text(vm, arguments[index].string), stream) == EOF)
            return mp->new_error("cannot print");
    return NULL;
}

static void play(mp_vm *vm)
{
    const mp_global *gravity, *hurt, *think_now;
    const mp_field *health, *velocity;
    must(mp->find_global(vm, "gravity", MP_FLOAT, &gravity));
    must(mp->find_global(vm, "hurt", MP_FUNCTION, &hurt));
    must(mp->find_global(vm, "think_now", MP_FUNCTION, &think_now));
    must(mp->find_field(vm, "health", MP_FLOAT, &health));
    must(mp->find_field(vm, "velocity", MP_VECTOR, &velocity));

    mp_value arguments[2] = {0}, left, speed;
    must(mp->claim_entity(vm, 1, &arguments[0].entity));
    mp_entity player = arguments[0].entity;
    arguments[1].number = 30;
    must(mp->set_field(vm, player, health, &(mp_value){.number = 100}));
    must(mp->set_global(vm, gravity, &(mp_value){.number = 800}));

    for (int frame = 0; frame < 2; frame++) {
        must(mp->call(vm, hurt, arguments, 2, NULL));
        must(mp->get_field(vm, player, health, &left));
        must(mp->get_field(vm, player, velocity, &speed));
        printf("health %g, falling at %g\n", left.number, -speed.vector[2]);
        if (frame == 0)
            must(mp->unload_addon(vm, "armour.dat"));
        mp->end_frame(vm);
    }

    /* The player has no think function, so this fails. The VM could go on. */
    mp_error *error = mp->call(vm, think_now, arguments, 1, NULL);
    printf("error: %s\n", mp->error_message(error));
    mp_frame frame;
    for (uint32_t index = 0; mp->error_frame(error, index, &frame); index++)
        printf("  in %s of %s, line %u\n", frame.function, frame.progs, frame.line);
    mp->free_error(error);
}

int main(int argc, char **argv)
{
    mp = multiprogs_get_api(MP_API_VERSION);
    if (!mp || argc != 2) {
        fputs(mp ? "usage: host FOLDER\n" : "the library is too old\n", stderr);
        return EXIT_FAILURE;
    }

    mp_vm *vm;
    const char *addons[] = {"armour.dat"};
    must(mp->create(argv[1], "game.dat", NULL, 0, &vm));
    must(mp->define_builtin(vm, 1, "print", print, stdout));
    must(mp->start(vm, addons, 1));
    must(mp->init_entities(vm));
    for (const char *notice; (notice = mp->next_notice(vm));)
        fprintf(stderr, "%s\n", notice);

    play(vm);
    mp->destroy(vm);
    return EXIT_SUCCESS;
}
