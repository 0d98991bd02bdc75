//! `mp_vm`: its making and its end, the way in that every function takes, its phases and addons.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::ffi::{CString, c_char, c_void};
use std::hash::Hash;
use std::rc::Rc;
use std::{io, ptr};

use bstr::ByteSlice;
use multiprogs_vm::{Binding, Fault, Folder, Loader, Notice, Type, Vm, Wrapped};

use super::error::{Status, status};
use super::raw::{Array, CText, Out, c_string, null};
use super::settings::{Setting, config};
use crate::panics;

pub struct Machine {
    pub vm: Vm,
    pub globals: Handles<(String, Type), Binding>,
    /// An offset in words, and a type.
    pub fields: Handles<(u32, Type), (u32, Type)>,
    pub hooks: Handles<Wrapped, Wrapped>,
    notices: RefCell<VecDeque<Notice>>,
    last_notice: RefCell<CString>,
    /// A panic has left the machine in some state that nothing may build on.
    is_poisoned: Cell<bool>,
}

/// An `mp_vm *`: null, or from `Rc::into_raw`.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct MachinePtr(*const Machine);

impl MachinePtr {
    /// Runs `work` so that no panic gets out, and so that `destroy` waits for it.
    #[inline]
    fn enter<T>(self, work: impl FnOnce(&Machine) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.0.is_null() {
            return Err(null("vm"));
        }
        // SAFETY: it is not null, so it is from `Rc::into_raw` and has not been destroyed.
        let machine = unsafe {
            Rc::increment_strong_count(self.0);
            Rc::from_raw(self.0)
        };
        if machine.is_poisoned.get() {
            return Err(Fault::host("this VM has had an internal error; destroy it"));
        }
        panics::catch(|| work(&machine)).inspect_err(|_| machine.is_poisoned.set(true))?
    }

    /// The body of a function that can fail.
    #[inline]
    pub fn attempt(self, work: impl FnOnce(&Machine) -> Result<(), Fault>) -> Status {
        status(self.enter(work))
    }

    /// The body of a function that gives zero where another would fail.
    #[inline]
    pub fn ask<T: Default>(self, work: impl FnOnce(&Machine) -> T) -> T {
        self.enter(|machine| Ok(work(machine))).unwrap_or_default()
    }
}

/// What an `mp_global`, `mp_field` or `mp_hook` is.
pub struct Handle<T> {
    owner: *const Machine,
    pub item: T,
}

/// The handles of one kind that C was given. Asking again for the same thing adds none.
pub struct Handles<K, T>(RefCell<HashMap<K, Rc<Handle<T>>>>);

impl<K: Eq + Hash, T> Handles<K, T> {
    fn new() -> Self {
        Handles(RefCell::default())
    }

    pub fn give(&self, owner: &Machine, key: K, item: T) -> *const Handle<T> {
        let mut all = self.0.borrow_mut();
        Rc::as_ptr(all.entry(key).or_insert_with(|| Rc::new(Handle { owner, item })))
    }
}

impl Machine {
    /// What a handle stands for, if this machine gave it out.
    #[inline]
    pub fn open<'a, T>(&self, handle: Option<&'a Handle<T>>) -> Result<&'a T, Fault> {
        match handle {
            Some(handle) if ptr::eq(handle.owner, self) => Ok(&handle.item),
            Some(_) => Err(Fault::host("the handle belongs to another VM")),
            None => Err(null("the handle")),
        }
    }
}

fn make(loader: impl Loader + 'static, main: CText, all: &[Setting]) -> Result<MachinePtr, Fault> {
    let machine = Machine {
        vm: Vm::new(config(all)?, loader, main.str("main")?)?,
        globals: Handles::new(),
        fields: Handles::new(),
        hooks: Handles::new(),
        notices: RefCell::default(),
        last_notice: RefCell::default(),
        is_poisoned: Cell::new(false),
    };
    Ok(MachinePtr(Rc::into_raw(Rc::new(machine))))
}

pub extern "C" fn create(
    folder: CText,
    main: CText,
    settings: Array<Setting>,
    count: usize,
    out: Out<MachinePtr>,
) -> Status {
    let build = || {
        let folder = Folder::new(folder.bytes("folder")?.to_path_lossy());
        make(folder, main, settings.take(count, "settings")?)
    };
    status(out.fill(|| panics::catch(build)?))
}

/// `mp_reader`. The `mp_file` is the bytes so far.
type Reader = extern "C" fn(user: *mut c_void, name: *const c_char, file: &mut Vec<u8>) -> bool;

pub extern "C" fn create_with_reader(
    reader: Option<Reader>,
    user: *mut c_void,
    main: CText,
    settings: Array<Setting>,
    count: usize,
    out: Out<MachinePtr>,
) -> Status {
    let build = || {
        let reader = reader.ok_or_else(|| null("reader"))?;
        let loader = move |name: &str| -> io::Result<_> {
            let (name, mut file) = (CString::new(name)?, Vec::new());
            Ok(reader(user, name.as_ptr(), &mut file).then_some(file))
        };
        make(loader, main, settings.take(count, "settings")?)
    };
    status(out.fill(|| panics::catch(build)?))
}

pub extern "C" fn append_file(file: Option<&mut Vec<u8>>, bytes: Array<u8>, length: usize) {
    if let (Some(file), Ok(bytes)) = (file, bytes.take(length, "bytes")) {
        file.extend_from_slice(bytes);
    }
}

pub extern "C" fn destroy(machine: MachinePtr) {
    if !machine.0.is_null() {
        // SAFETY: this gives back the count that `make` gave to C.
        unsafe { Rc::decrement_strong_count(machine.0) }
    }
}

pub extern "C" fn start(machine: MachinePtr, addons: Array<CText>, count: usize) -> Status {
    machine.attempt(|machine| {
        let names = addons.take(count, "addons")?.iter().map(|name| name.str("an addon's name"));
        machine.vm.start(names.collect::<Result<Vec<_>, _>>()?)
    })
}

pub extern "C" fn init_entities(machine: MachinePtr) -> Status {
    machine.attempt(|machine| machine.vm.init_entities())
}

pub extern "C" fn end_frame(machine: MachinePtr) {
    machine.ask(|machine| machine.vm.end_frame());
}

pub extern "C" fn next_notice(machine: MachinePtr) -> *const c_char {
    machine.ask(|machine| {
        let mut notices = machine.notices.borrow_mut();
        notices.extend(machine.vm.take_notices());
        notices.pop_front().map_or(ptr::null(), |notice| {
            machine.last_notice.replace(c_string(notice));
            machine.last_notice.borrow().as_ptr()
        })
    })
}

pub extern "C" fn load_addon(machine: MachinePtr, name: CText) -> Status {
    machine.attempt(|machine| machine.vm.load_addon(name.str("name")?).map(drop))
}

pub extern "C" fn unload_addon(machine: MachinePtr, name: CText) -> Status {
    machine.attempt(|machine| machine.vm.unload_addon(name.str("name")?))
}

pub extern "C" fn reload_addon(machine: MachinePtr, name: CText) -> Status {
    machine.attempt(|machine| machine.vm.reload_addon(name.str("name")?).map(drop))
}
