//! A QuakeC virtual machine that links addons into compiled mods.
//!
//! A [`Vm`] holds a main progs and its addons in one address space. It knows no Quake: the host
//! supplies files through a [`Loader`] and builtins through [`Vm::define`]. Progs are untrusted.
//! None can reach memory outside its machine, and whatever one does wrong comes back as a [`Fault`].
//!
//! # A mod, an addon and a builtin
//!
//! ```
//! use multiprogs_vm::{Config, Files, Text, Vm};
//! # let compile = |text| multiprogs_compiler::compile_source(text).unwrap().to_bytes("").unwrap();
//!
//! let files = Files::new(); // or Folder::new("id1")
//! files.insert("progs.dat", compile(r#"
//!     void(string text) print = #1;
//!     float damage(float amount) { print("ouch"); return amount; }"#));
//! files.insert("quad.dat", compile(r#"
//!     __variant(string name, __variant hook) hookfunction = #0;
//!     var float(float amount) normal;
//!     float quad(float amount) { return normal(amount * 4); }
//!     void init() { normal = hookfunction("damage", quad); }"#));
//!
//! let vm = Vm::new(Config::default(), files, "progs.dat")?;
//! vm.define(1, "print", |_: &Vm, text: Text| println!("{text}"));
//! vm.start(["quad.dat"])?;
//! let damage = vm.typed_function::<(f32,), f32>("damage")?;
//! assert_eq!(damage.call(&vm, (10.0,))?, 40.0);
//! # Ok::<(), multiprogs_vm::Fault>(())
//! ```
//!
//! In these examples `compile` is `multiprogs_compiler::compile_source` followed by `to_bytes`, and
//! `load` makes a machine of one such text. Files from qcc or fteqcc work as well.
//!
//! # The life of a machine
//!
//! | step | what happens |
//! |---|---|
//! | [`Vm::new`] | The main progs is loaded. Nothing runs yet. |
//! | [`Vm::define`], [`Image::add_field`] | The host adds its builtins and fields. |
//! | [`Vm::start`] | The main progs' `init` runs. Each addon is loaded, and its `init` runs. |
//! | [`Vm::init_entities`] | The size of an entity is fixed, the world is made, and each `initents` runs. |
//! | [`Function::call`], [`Vm::call`] | The game is played. Between frames, call [`Vm::end_frame`] and log [`Image::take_notices`]. |
//! | [`Vm::load_addon`], [`Vm::unload_addon`], [`Vm::reload_addon`] | At any time. A file that fails to load changes nothing. |
//!
//! Machines share nothing, so a process may have any number. Each stays on the thread that made it.
//! The deepest calls that a progs may make fit in the 2 MiB of stack that Rust gives a thread.
//!
//! # Values and handles
//!
//! | QuakeC | Rust |
//! |---|---|
//! | `float` | `f32`, or `bool` |
//! | `int` | `i32` |
//! | `vector` | [`Vector`] |
//! | `string` | [`Str`], whose bytes are a [`Text`] |
//! | `entity` | [`Entity`] |
//! | a function | [`Func`] |
//! | any | [`Variant`] |
//!
//! Look a name up once, and keep its [`Function`], [`Global`] or [`Field`]. Use a handle only with
//! the machine that gave it: with another it means something else, and may panic.
//!
//! ```
//! # use multiprogs_vm::{Config, Entity, Files, Vector, Vm};
//! # let load = |text| {
//! #     let files = Files::new();
//! #     files.insert("progs.dat", multiprogs_compiler::compile_source(text).unwrap().to_bytes("").unwrap());
//! #     Vm::new(Config::default(), files, "progs.dat")
//! # };
//! let vm = load("
//!     float gravity;
//!     .vector velocity;
//!     void fall(entity e, float seconds) { e.velocity_z -= gravity * seconds; }")?;
//! let gravity = vm.global::<f32>("gravity").unwrap();
//! let velocity = vm.field::<Vector>("velocity").unwrap();
//! let fall = vm.typed_function::<(Entity, f32), ()>("fall")?;
//! vm.init_entities()?;
//!
//! let stone = vm.claim(1)?; // The host chooses each entity's slot.
//! vm.set(gravity, 800.0);
//! fall.call(&vm, (stone, 0.5))?;
//! assert_eq!(vm.load(stone, velocity), [0.0, 0.0, -400.0]);
//! # Ok::<(), multiprogs_vm::Fault>(())
//! ```
//!
//! # Builtins
//!
//! A builtin is a closure over `&Vm` and up to eight [`Argument`]s, or over a [`&Call`](Call) if
//! their number varies. It returns an [`Outcome`]. It may call back into the machine, which is why
//! every method takes `&self`, and why a builtin keeps its own state in cells.
//!
//! ```
//! # use multiprogs_vm::{Call, Config, Fault, Files, Func, Text, Vm};
//! # let load = |text| {
//! #     let files = Files::new();
//! #     files.insert("progs.dat", multiprogs_compiler::compile_source(text).unwrap().to_bytes("").unwrap());
//! #     Vm::new(Config::default(), files, "progs.dat")
//! # };
//! let vm = load(r#"
//!     string(string first, ...) strcat = #1;
//!     void(float times, void() action) repeat = #2;
//!     string song;
//!     void sing() { song = strcat(song, "l", "a"); }
//!     string chorus(float times) { repeat(times, sing); return song; }"#)?;
//! vm.define(1, "strcat", |call: &Call| call.joined(0));
//! vm.define(2, "repeat", |vm: &Vm, times: f32, action: Func| match times {
//!     0.0..=100.0 => (0..times as u32).try_for_each(|_| vm.call(action, ()).map(drop)),
//!     _ => Err(Fault::host(format!("cannot repeat {times} times"))),
//! });
//!
//! let chorus = vm.typed_function::<(f32,), Text>("chorus")?;
//! assert_eq!(chorus.call(&vm, (3.0,))?.to_string(), "lalala");
//! let fault = chorus.call(&vm, (-1.0,)).unwrap_err();
//! assert_eq!(fault.cause().to_string(), "cannot repeat -1 times");
//! assert_eq!(fault.stack()[0].function, "chorus");
//! # Ok::<(), Fault>(())
//! ```
//!
//! The machine stays usable after a fault. With [`Config::isolate`], one in an addon never reaches
//! the host: the addon is switched off with a [`Notice`], and the call ends without it.
//!
//! # Hooks
//!
//! [`Vm::wrap`] puts a closure on a function's chain of hooks, among those of addons.
//!
//! ```
//! # use multiprogs_vm::{Config, Files, Vm};
//! # let load = |text| {
//! #     let files = Files::new();
//! #     files.insert("progs.dat", multiprogs_compiler::compile_source(text).unwrap().to_bytes("").unwrap());
//! #     Vm::new(Config::default(), files, "progs.dat")
//! # };
//! let vm = load("
//!     float damage(float amount) { return amount; }
//!     float rocket() { return damage(100); }")?;
//! let rocket = vm.typed_function::<(), f32>("rocket")?;
//!
//! let armour = vm.wrap("damage", |wrapped| {
//!     move |vm: &Vm, amount: f32| wrapped.call(vm, (amount / 2.0,))
//! })?;
//! assert_eq!(rocket.call(&vm, ())?, 50.0);
//! vm.unhook(armour);
//! assert_eq!(rocket.call(&vm, ())?, 100.0);
//! # Ok::<(), multiprogs_vm::Fault>(())
//! ```

#![cfg_attr(
    not(target_arch = "x86_64"),
    allow(dead_code, reason = "some is for native code alone")
)]

// The layers, each of which imports only from those above it here. `tests/layers.rs` checks that.
mod config;
mod fault;
mod notice;
mod value;

mod memory;

mod image;

mod optimise;

mod execute;

mod tiers;

#[cfg(target_arch = "x86_64")]
mod native;
mod threaded;

mod api;

pub use api::{
    Argument, Arguments, Binding, Call, Files, Folder, Function, IntoBuiltin, Observer, Outcome,
    Parameters, Place, Returned, Vm, Wrapped,
};
pub use config::{
    Config, EngineKind, Loader, MAX_DEPTH, MAX_ENTRIES, MAX_PROGS, SpawnOrder, Techniques, Tiering,
};
pub use execute::Actor;
pub use fault::{Cause, Fault, Frame};
pub use image::{FieldInfo, Hook, Image, Intrinsic, Loaded, Touched, Variable};
pub use memory::{EntityRef, Text};
pub use multiprogs_dat::{Family, Type, shortened};
pub use notice::{Notice, NoticeKind};
pub use value::{Entity, Field, Func, Global, ProgsId, Site, Str, Value, Variant, Vector};
