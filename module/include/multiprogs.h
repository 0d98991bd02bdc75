/* The C API of multiprogs: a QuakeC VM that links addons into compiled mods.
 *
 * libmultiprogs_module.so has one export for it, multiprogs_get_api, which returns a table of
 * functions. Link to the library, or find that symbol with dlsym.
 *
 * - A function that can fail returns an mp_error, or NULL when it worked. Free it with free_error.
 *   The VM stays usable after an error.
 * - Each side frees only what it allocated. The VM copies what you pass it, and you copy what it
 *   lends you if you want it for longer than is stated.
 * - A callback must return: never longjmp or throw out of one. A builtin fails by returning an
 *   mp_error, and the call that you made then returns that error with the QuakeC stack.
 * - A builtin may call any function here, on its own VM or another.
 * - VMs are independent. Each is for one thread at a time, together with its handles.
 * - A NULL pointer where one is needed is an error, or gives zero where none can be returned.
 */

#ifndef MULTIPROGS_H
#define MULTIPROGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MP_API_VERSION 1
#define MP_MAX_ARGUMENTS 8

typedef struct mp_vm mp_vm;
typedef struct mp_error mp_error;
/* A file that is being read, for the length of one mp_reader call. */
typedef struct mp_file mp_file;
/* These three belong to the VM that gave them out, and last as long as it does. */
typedef struct mp_global mp_global;
typedef struct mp_field mp_field;
typedef struct mp_hook mp_hook;

/* QuakeC's own values, as globals and fields hold them. 0 is the world, no string, no function. */
typedef uint32_t mp_entity;
typedef uint32_t mp_string;
typedef uint32_t mp_function;

typedef union mp_value {
    float vector[3]; /* first, so that {0} clears all of it */
    float number;
    int32_t integer;
    mp_entity entity;
    mp_string string;
    mp_function function;
} mp_value;

/* The type of a global or field, numbered as in a progs.dat. */
typedef uint32_t mp_type;
enum { MP_STRING = 1, MP_FLOAT = 2, MP_VECTOR = 3, MP_ENTITY = 4, MP_FUNCTION = 6, MP_INT = 8 };

/* The keys of an mp_setting. */
enum {
    MP_SET_ENGINE = 1,     /* MP_ENGINE_FAST by default */
    MP_SET_BUDGET,         /* the backward jumps and calls that one call may make: 100 million */
    MP_SET_ISOLATE,        /* 1: a fault in an addon switches it off, and the call goes on */
    MP_SET_SEED,           /* for random() */
    MP_SET_GLOBAL_WORDS,   /* the room for the globals of all progs */
    MP_SET_FIELD_HEADROOM, /* the words in each entity for addons that load after init_entities */
    MP_SET_ENTITY_WORDS,   /* the room for all entities */
    MP_SET_MAX_ENTITIES,   /* the number of entity slots */
    MP_SET_STRING_BYTES    /* the room for built strings */
};
/* The last is the default. Where native code cannot run, it is the same as fast. */
enum { MP_ENGINE_REFERENCE, MP_ENGINE_FAST, MP_ENGINE_JIT };

typedef struct mp_setting {
    uint32_t key;
    uint64_t value;
} mp_setting;

/* A function that was running when an error arose. Its strings last as long as the error. */
typedef struct mp_frame {
    const char *progs;
    const char *function;
    const char *file; /* NULL if unknown */
    uint32_t line;    /* 0 without a .lno file */
    uint32_t statement;
} mp_frame;

/* Gives the bytes of `name` to append_file and returns true, or returns false if there is no such
 * file. QuakeC chooses the names that it gives to addprogs, so keep them inside your game. */
typedef bool (*mp_reader)(void *user, const char *name, mp_file *file);

/* `arguments` holds MP_MAX_ARGUMENTS values, zero from `count` on. They are unchecked copies.
 * `result` starts as zero. An error that you return, from new_error or a call, stops being yours. */
typedef mp_error *(*mp_builtin)(mp_vm *vm, void *user, const mp_value *arguments, uint32_t count,
                                mp_value *result);

/* Later versions only add members at the end. */
typedef struct mp_api {
    uint32_t version; /* the newest that the library has */
    uint32_t size;    /* of the library's table, in bytes */

    /* Errors */

    mp_error *(*new_error)(const char *message);
    void (*free_error)(mp_error *error);
    /* The cause alone. It lasts as long as the error. */
    const char *(*error_message)(const mp_error *error);
    /* The cause, and under it a line for each frame. */
    const char *(*error_report)(const mp_error *error);
    /* Frame 0 is the innermost. It returns false past the last. */
    bool (*error_frame)(const mp_error *error, uint32_t index, mp_frame *frame);

    /* A VM and its phases: create, define builtins, start, init_entities, then play. */

    /* Loads `main` as progs 0. It and all addons are read from `folder`. No QuakeC runs yet. */
    mp_error *(*create)(const char *folder, const char *main, const mp_setting *settings,
                        size_t setting_count, mp_vm **vm);
    /* The same, for an engine that has its own file system. */
    mp_error *(*create_with_reader)(mp_reader reader, void *user, const char *main,
                                    const mp_setting *settings, size_t setting_count, mp_vm **vm);
    void (*append_file)(mp_file *file, const void *bytes, size_t length);
    /* In a builtin of that VM, it takes effect when the outermost call returns. */
    void (*destroy)(mp_vm *vm);
    /* Runs init in the main progs, then loads each addon and runs its init. A file that fails is
     * skipped with a notice. */
    mp_error *(*start)(mp_vm *vm, const char *const *addons, size_t addon_count);
    /* Fixes the size of entities, makes the world, and runs initents in each progs. */
    mp_error *(*init_entities)(mp_vm *vm);
    /* Frees built strings that no global or field holds, and spreads translating over frames. */
    void (*end_frame)(mp_vm *vm);
    /* The oldest warning, broken hook or isolated fault not yet given, or NULL. It lasts until the
     * next call of this. */
    const char *(*next_notice)(mp_vm *vm);

    /* Addons, at any time. A file that fails to load changes nothing. */

    mp_error *(*load_addon)(mp_vm *vm, const char *name);
    mp_error *(*unload_addon)(mp_vm *vm, const char *name);
    mp_error *(*reload_addon)(mp_vm *vm, const char *name);

    /* Builtins and hooks */

    /* A declaration finds it by number, or with number 0 by name. Defining the same number and name
     * again replaces it. The VM has its own multiprogs builtins, such as addprogs and externset. */
    mp_error *(*define_builtin)(mp_vm *vm, uint32_t number, const char *name, mp_builtin builtin,
                                void *user);
    /* Quake's maths, string and search builtins, of which the VM runs the commonest inline. */
    void (*define_plain_builtins)(mp_vm *vm);
    /* Puts `builtin` on top of a function's chain of hooks. */
    mp_error *(*hook)(mp_vm *vm, const char *name, mp_builtin builtin, void *user,
                      const mp_hook **hook);
    /* What lies under a hook at this moment, for call_function. */
    mp_function (*wrapped)(mp_vm *vm, const mp_hook *hook);
    mp_error *(*unhook)(mp_vm *vm, const mp_hook *hook);

    /* Globals and calls. Look a name up once: its handle follows hooks and reloads. */

    mp_error *(*find_global)(mp_vm *vm, const char *name, mp_type type, const mp_global **global);
    mp_error *(*get_global)(mp_vm *vm, const mp_global *global, mp_value *value);
    mp_error *(*set_global)(mp_vm *vm, const mp_global *global, const mp_value *value);
    /* Calls a global of type MP_FUNCTION, which every function has. `result` may be NULL. */
    mp_error *(*call)(mp_vm *vm, const mp_global *function, const mp_value *arguments,
                      uint32_t count, mp_value *result);
    /* The same for a value, such as an entity's think. */
    mp_error *(*call_function)(mp_vm *vm, mp_function function, const mp_value *arguments,
                               uint32_t count, mp_value *result);
    /* The function that spawns a map entity of this class, or 0. */
    mp_function (*spawn_function)(mp_vm *vm, const char *classname);

    /* Entities and fields. You choose the slots; slot 0 is the world. */

    mp_error *(*find_field)(mp_vm *vm, const char *name, mp_type type, const mp_field **field);
    /* As find_field, but adds it if no progs has it. */
    mp_error *(*add_field)(mp_vm *vm, const char *name, mp_type type, const mp_field **field);
    mp_error *(*get_field)(mp_vm *vm, mp_entity entity, const mp_field *field, mp_value *value);
    mp_error *(*set_field)(mp_vm *vm, mp_entity entity, const mp_field *field,
                           const mp_value *value);
    /* Zeroes the entity in a slot, and marks it as in use. */
    mp_error *(*claim_entity)(mp_vm *vm, uint32_t slot, mp_entity *entity);
    /* Marks it as free. Its fields stay as they are. */
    mp_error *(*release_entity)(mp_vm *vm, mp_entity entity);
    /* The next entity in use, or the world. */
    mp_entity (*next_entity)(mp_vm *vm, mp_entity entity);
    /* An entity is its slot times this many bytes. It is 0 until init_entities. */
    uint32_t (*entity_size)(mp_vm *vm);
    /* Forbids or allows QuakeC to assign the world's fields. It is allowed at first.
       A change discards all optimised code, so make it once a map. */
    void (*protect_world)(mp_vm *vm, bool protect);

    /* Strings */

    /* It lasts while a global or field holds it; if none does, until QuakeC next runs or strings
     * are collected. */
    mp_error *(*new_string)(mp_vm *vm, const char *text, mp_string *string);
    /* Never NULL; a value that is no string reads as empty. It lasts as long as the string. */
    const char *(*text)(mp_vm *vm, mp_string string);

    /* Memory in place, for an engine with progdefs.h. It never moves. */

    /* The globalvars_t of the main progs' game, but for its functions: use handles for those. */
    void *(*system_globals)(mp_vm *vm);
    /* An entity's entvars_t and its further fields, or NULL if the value is no entity. */
    void *(*entity_fields)(mp_vm *vm, mp_entity entity);
    /* Where a field lies in those, in bytes. */
    uint32_t (*field_offset)(const mp_field *field);
} mp_api;

/* Pass MP_API_VERSION. It returns NULL if the library is older than that. */
const mp_api *multiprogs_get_api(uint32_t version);

#ifdef __cplusplus
}
#endif

#endif
