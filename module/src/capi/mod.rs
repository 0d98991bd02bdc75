//! The C API: one export, which returns a table of functions. `include/multiprogs.h` documents it.
//!
//! Pointers from C arrive as `Option<&T>` and as the types in [`raw`], which take the header at its
//! word that each is null or valid. That leaves the functions themselves safe Rust.

mod calls;
mod entities;
mod error;
mod machine;
mod raw;
mod settings;

/// The newest version of the table.
const VERSION: u32 = 1;

macro_rules! table {
    ($($function:path),* $(,)?) => {
        /// C sees each address as a pointer to a function of the header's type.
        #[repr(C)]
        pub struct Table {
            version: u32,
            size: u32,
            functions: [*const (); [$(stringify!($function)),*].len()],
        }

        const TABLE: &Table = &Table {
            version: VERSION,
            size: size_of::<Table>() as u32,
            functions: [$($function as *const ()),*],
        };
    };
}

// In the header's order. Add only at the end, with a new version.
table! {
    error::new_error,
    error::free_error,
    error::error_message,
    error::error_report,
    error::error_frame,
    machine::create,
    machine::create_with_reader,
    machine::append_file,
    machine::destroy,
    machine::start,
    machine::init_entities,
    machine::end_frame,
    machine::next_notice,
    machine::load_addon,
    machine::unload_addon,
    machine::reload_addon,
    calls::define_builtin,
    calls::define_plain_builtins,
    calls::hook,
    calls::wrapped,
    calls::unhook,
    calls::find_global,
    calls::get_global,
    calls::set_global,
    calls::call,
    calls::call_function,
    calls::spawn_function,
    entities::find_field,
    entities::add_field,
    entities::get_field,
    entities::set_field,
    entities::claim_entity,
    entities::release_entity,
    entities::next_entity,
    entities::entity_size,
    entities::protect_world,
    entities::new_string,
    entities::text,
    entities::system_globals,
    entities::entity_fields,
    entities::field_offset,
}

/// The table, or null if the caller needs a version that this library does not have.
#[unsafe(no_mangle)]
pub extern "C" fn multiprogs_get_api(version: u32) -> Option<&'static Table> {
    crate::platform::prepare_for_reloading();
    (1..=VERSION).contains(&version).then_some(TABLE)
}
