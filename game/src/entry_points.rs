//! The functions that a server calls for the world and its entities. Each sets `self`; the host
//! sets `time` and `frametime`.

use std::cell::RefCell;
use std::rc::Rc;

use multiprogs_vm::{Arguments, Entity, Fault, Field, Func, Global, Text, Variant, Vm};

use crate::Game;

/// Where each entry point's current value is, so that hooks apply.
pub(crate) struct EntryPoints {
    pub start_frame: Global<Func>,
    pub end_frame: Global<Func>,
    pub paused_tic: Global<Func>,
    pub should_pause: Global<Func>,
    pub set_new_parms: Global<Func>,
    pub set_change_parms: Global<Func>,
    pub client_connect: Global<Func>,
    pub put_client_in_server: Global<Func>,
    pub client_disconnect: Global<Func>,
    pub client_kill: Global<Func>,
    pub pre_think: Global<Func>,
    pub post_think: Global<Func>,
    pub spectator_connect: Global<Func>,
    pub spectator_disconnect: Global<Func>,
    pub spectator_think: Global<Func>,
    pub user_info_changed: Global<Func>,
    pub change_team: Global<Func>,
    pub chat_message: Global<Func>,
    pub parse_client_command: Global<Func>,
    pub client_command: Global<Func>,
    pub user_command: Global<Func>,
    pub console_command: Global<Func>,
    /// The mod's own `UserCmd` if it has a `GE_ClientCommand` too, which mvdsv calls in its place.
    pub shadowed_user_command: Func,
    /// What stands in for those that the mod lacks, so that addons can hook them all the same.
    nothing: Func,
}

impl EntryPoints {
    pub fn new(vm: &Vm, unparsed: Rc<RefCell<Option<Vec<u8>>>>) -> Result<Self, Fault> {
        let decline = vm.native("nothing", move |_: &Vm, line: Text| {
            drop(unparsed.replace(Some(line.to_vec())))
        });
        let shadowed_user_command = vm.function("GE_ClientCommand").and(vm.function("UserCmd"));
        let nothing = vm.native("nothing", |_: &Vm| ());
        let find = |name| vm.entry_point(name, nothing);
        Ok(EntryPoints {
            start_frame: find("StartFrame")?,
            end_frame: find("EndFrame")?,
            paused_tic: find("GE_PausedTic")?,
            should_pause: vm.entry_point("GE_ShouldPause", vm.native("nothing", |_: &Vm| true))?,
            set_new_parms: find("SetNewParms")?,
            set_change_parms: find("SetChangeParms")?,
            client_connect: find("ClientConnect")?,
            put_client_in_server: find("PutClientInServer")?,
            client_disconnect: find("ClientDisconnect")?,
            client_kill: find("ClientKill")?,
            pre_think: find("PlayerPreThink")?,
            post_think: find("PlayerPostThink")?,
            spectator_connect: find("SpectatorConnect")?,
            spectator_disconnect: find("SpectatorDisconnect")?,
            spectator_think: find("SpectatorThink")?,
            user_info_changed: find("UserInfo_Changed")?,
            change_team: find("SV_ChangeTeam")?,
            chat_message: find("ChatMessage")?,
            parse_client_command: vm.entry_point("SV_ParseClientCommand", decline)?,
            client_command: find("GE_ClientCommand")?,
            user_command: find("UserCmd")?,
            console_command: find("ConsoleCmd")?,
            shadowed_user_command: shadowed_user_command.unwrap_or_default(),
            nothing,
        })
    }
}

impl Game {
    /// Runs `StartFrame`, after freeing the strings that the last frame dropped, and then the
    /// commands that wait in the consoles of bots.
    pub fn start_frame(&self) -> Result<(), Fault> {
        self.publish_bot_names();
        self.vm.end_frame();
        self.follow_cvars()?;
        self.vm.set(self.globals.other, Entity::WORLD);
        self.enter(self.entry_points.start_frame, Entity::WORLD, ())?;
        self.run_client_consoles()?;
        self.send_keys();
        Ok(())
    }

    /// Runs `EndFrame`.
    pub fn end_frame(&self) -> Result<(), Fault> {
        self.vm.set(self.globals.other, Entity::WORLD);
        self.enter(self.entry_points.end_frame, Entity::WORLD, ()).map(drop)
    }

    /// Runs `GE_PausedTic`, which stands in for frames while the game is paused.
    pub fn paused_tic(&self, seconds_paused: f32) -> Result<(), Fault> {
        self.vm.end_frame();
        self.follow_cvars()?;
        self.enter(self.entry_points.paused_tic, Entity::WORLD, (seconds_paused,)).map(drop)
    }

    /// Asks `GE_ShouldPause` whether a client may pause the game or, with 0, let it go on.
    pub fn should_pause(&self, client: Entity, pause: f32) -> Result<bool, Fault> {
        Ok(self.enter(self.entry_points.should_pause, client, (pause,))?.is_none_or(Variant::get))
    }

    /// Runs an entity's `think`. The host has cleared its `nextthink`.
    #[inline]
    pub fn think(&self, entity: Entity) -> Result<(), Fault> {
        let function = self.vm.load(entity, self.fields.think);
        if function.is_null() {
            let class = self.vm.text(self.vm.load(entity, self.fields.classname));
            self.warn(format_args!("an entity of class {class:?} has a nextthink but no think"));
            return Ok(());
        }
        self.vm.set(self.globals.self_, entity);
        self.vm.set(self.globals.other, Entity::WORLD);
        self.react(function)
    }

    /// Runs an entity's `touch`, if it has one, and then restores `self` and `other`.
    #[inline]
    pub fn touch(&self, entity: Entity, other: Entity) -> Result<(), Fault> {
        self.meet(self.fields.touch, entity, other)
    }

    /// Runs a pusher's `blocked`, likewise.
    pub fn blocked(&self, pusher: Entity, other: Entity) -> Result<(), Fault> {
        self.meet(self.fields.blocked, pusher, other)
    }

    /// Runs `self`'s `touch` or `blocked`, for an engine that sees to `self` and `other` itself.
    #[inline]
    pub fn run_reaction(&self, reaction: Field<Func>) -> Result<(), Fault> {
        let function = self.vm.load(self.vm.get(self.globals.self_), reaction);
        if function.is_null() { Ok(()) } else { self.react(function) }
    }

    fn meet(&self, reaction: Field<Func>, entity: Entity, other: Entity) -> Result<(), Fault> {
        let function = self.vm.load(entity, reaction);
        if function.is_null() {
            return Ok(());
        }
        self.keeping_self(|| {
            self.vm.set(self.globals.self_, entity);
            self.vm.set(self.globals.other, other);
            self.react(function)
        })
    }

    /// Calls a function without reading its result, which would stall on the stores that made it.
    #[inline]
    fn react(&self, function: Func) -> Result<(), Fault> {
        self.settled(self.vm.call(function, ()).map(drop))
    }

    /// Does something that may run QuakeC, and then restores `self` and `other`.
    #[inline]
    pub(crate) fn keeping_self<T>(&self, work: impl FnOnce() -> T) -> T {
        let (entity, other) = (self.vm.get(self.globals.self_), self.vm.get(self.globals.other));
        let result = work();
        self.vm.set(self.globals.self_, entity);
        self.vm.set(self.globals.other, other);
        result
    }

    /// Runs an entry point for an entity. It gives `None` if no progs has anything to run.
    #[inline]
    pub(crate) fn enter(
        &self,
        entry_point: Global<Func>,
        entity: Entity,
        arguments: impl Arguments,
    ) -> Result<Option<Variant>, Fault> {
        if !self.is_present(entry_point) {
            return Ok(None);
        }
        self.vm.set(self.globals.self_, entity);
        self.call(self.vm.get(entry_point), arguments).map(Some)
    }

    /// Whether any progs has something to run for an entry point.
    #[inline]
    pub(crate) fn is_present(&self, entry_point: Global<Func>) -> bool {
        let function = self.vm.get(entry_point);
        !function.is_null() && function != self.entry_points.nothing
    }

    /// Runs an entry point that answers whether it has dealt with something.
    pub(crate) fn ask(
        &self,
        entry_point: Global<Func>,
        entity: Entity,
        arguments: impl Arguments,
    ) -> Result<bool, Fault> {
        Ok(self.enter(entry_point, entity, arguments)?.is_some_and(Variant::get))
    }
}
