//! Handles to the globals and fields that engines and progs share, looked up once.

use multiprogs_vm::{Entity, Family, Fault, Field, Func, Global, Image, Str, Value, Vector, Vm};

use crate::{Game, Trace};

/// Declares a struct of handles. A trailing underscore keeps a name clear of Rust's keywords.
macro_rules! handles {
    ($(#[$doc:meta])* $name:ident: $handle:ident = $find:path; $($ty:ty: $($member:ident)*;)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[expect(missing_docs, reason = "they have QuakeC's names")]
        pub struct $name {
            $($(pub $member: $handle<$ty>,)*)*
        }

        impl $name {
            pub(crate) fn new(vm: &Vm) -> Result<Self, Fault> {
                Ok($name { $($($member: $find(vm, stringify!($member).trim_end_matches('_'))?,)*)* })
            }
        }
    };
}

handles! {
    /// The system globals that both games have.
    Globals: Global = system_global;
    Entity: self_ other trace_ent msg_entity;
    Str: mapname;
    f32: time frametime force_retouch serverflags parm1;
    f32: total_secrets total_monsters found_secrets killed_monsters;
    f32: trace_fraction trace_plane_dist;
    f32: trace_allsolid trace_startsolid trace_inopen trace_inwater;
    Vector: v_forward v_up v_right trace_endpos trace_plane_normal;
}

handles! {
    /// The system fields of both games, and three that servers use by custom.
    Fields: Field = Image::add_field;
    Vector: absmin absmax origin oldorigin velocity angles avelocity punchangle;
    Vector: mins maxs size view_ofs v_angle movedir movement;
    f32: modelindex ltime lastruntime movetype solid frame skin effects nextthink;
    f32: health frags weapon weaponframe currentammo items takedamage deadflag;
    f32: ammo_shells ammo_nails ammo_rockets ammo_cells armortype armorvalue;
    f32: button0 button1 button2 impulse fixangle idealpitch flags colormap team max_health;
    f32: teleport_time waterlevel watertype ideal_yaw yaw_speed spawnflags;
    f32: dmg_take dmg_save sounds maxspeed gravity;
    Str: classname model weaponmodel netname target targetname message;
    Func: touch use_ think blocked;
    Entity: groundentity chain enemy aiment goalentity dmg_inflictor owner;
}

fn system_global<T: Value>(vm: &Vm, name: &str) -> Result<Global<T>, Fault> {
    vm.global(name).ok_or_else(|| Fault::host(format!("the system global {name} is missing")))
}

impl Game {
    /// QuakeWorld's `newmis`: a missile that the engine is to move at once.
    pub fn newmis(&self) -> Option<Global<Entity>> {
        self.vm.global("newmis").filter(|_| self.family() == Family::QuakeWorld)
    }

    /// `parm1` to `parm16`, which carry a player from one map to the next.
    pub fn parms(&self) -> [f32; 16] {
        std::array::from_fn(|index| self.vm.get(self.parm(index)))
    }

    /// Sets `parm1` to `parm16`.
    pub fn set_parms(&self, parms: [f32; 16]) {
        for (index, value) in parms.into_iter().enumerate() {
            self.vm.set(self.parm(index), value);
        }
    }

    fn parm(&self, index: usize) -> Global<f32> {
        Global::at(self.globals.parm1.offset() + index as u32)
    }

    /// Sets the `trace_` globals.
    #[inline]
    pub fn set_trace(&self, trace: &Trace) {
        let (vm, globals) = (&self.vm, &self.globals);
        vm.set(globals.trace_allsolid, trace.all_solid.into());
        vm.set(globals.trace_startsolid, trace.start_solid.into());
        vm.set(globals.trace_fraction, trace.fraction);
        vm.set(globals.trace_endpos, trace.end);
        vm.set(globals.trace_plane_normal, trace.normal);
        vm.set(globals.trace_plane_dist, trace.distance);
        vm.set(globals.trace_ent, trace.entity);
        vm.set(globals.trace_inopen, trace.in_open.into());
        vm.set(globals.trace_inwater, trace.in_water.into());
    }

    /// What the `trace_` globals hold.
    #[inline]
    pub(crate) fn last_trace(&self) -> Trace {
        let (vm, globals) = (&self.vm, &self.globals);
        Trace {
            all_solid: vm.get(globals.trace_allsolid) != 0.0,
            start_solid: vm.get(globals.trace_startsolid) != 0.0,
            fraction: vm.get(globals.trace_fraction),
            end: vm.get(globals.trace_endpos),
            normal: vm.get(globals.trace_plane_normal),
            distance: vm.get(globals.trace_plane_dist),
            entity: vm.get(globals.trace_ent),
            in_open: vm.get(globals.trace_inopen) != 0.0,
            in_water: vm.get(globals.trace_inwater) != 0.0,
        }
    }
}
