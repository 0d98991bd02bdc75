//! Numbers, vectors and angles.

use multiprogs_vm::{Call, Family, Intrinsic, Vector, Vm};

use super::table::{Int, Table};
use crate::angles::Precision;
use crate::{Game, angle_mod, angle_vectors};

const INTRINSICS: [(u32, &str, Intrinsic); 8] = [
    (7, "random", Intrinsic::Random),
    (9, "normalize", Intrinsic::Normalize),
    (12, "vlen", Intrinsic::Length),
    (36, "rint", Intrinsic::Round),
    (37, "floor", Intrinsic::Floor),
    (38, "ceil", Intrinsic::Ceil),
    (43, "fabs", Intrinsic::Abs),
    (62, "sqrt", Intrinsic::Sqrt),
];

pub fn define(table: &Table) {
    table.define(1, "makevectors", make_vectors);
}

pub fn define_plain(vm: &Vm) {
    for (number, name, intrinsic) in INTRINSICS {
        vm.define_intrinsic(number, name, intrinsic);
    }
    let precision = match vm.family() {
        Family::NetQuake => Precision::Whole,
        Family::QuakeWorld => Precision::Exact,
    };
    vm.define(13, "vectoyaw", move |_: &Vm, direction: Vector| precision.yaw(direction));
    vm.define(51, "vectoangles", move |_: &Vm, direction: Vector| precision.angles(direction));

    vm.define(60, "sin", |_: &Vm, x: f32| x.sin());
    vm.define(61, "cos", |_: &Vm, x: f32| x.cos());
    vm.define(91, "randomvec", random_vector);
    vm.define(94, "min", |call: &Call| fold(call, f32::min));
    vm.define(95, "max", |call: &Call| fold(call, f32::max));
    vm.define(96, "bound", |_: &Vm, low: f32, x: f32, high: f32| x.min(high).max(low));
    vm.define(97, "pow", |_: &Vm, base: f32, exponent: f32| base.powf(exponent));
    vm.define(102, "anglemod", |_: &Vm, degrees: f32| angle_mod(degrees));
    vm.define(218, "bitshift", shift_bits);
    vm.define(245, "mod", |_: &Vm, x: f32, y: f32| if y == 0.0 { 0.0 } else { x % y });
    vm.define(471, "asin", |_: &Vm, x: f32| x.asin());
    vm.define(472, "acos", |_: &Vm, x: f32| x.acos());
    vm.define(473, "atan", |_: &Vm, x: f32| x.atan());
    vm.define(474, "atan2", |_: &Vm, y: f32, x: f32| y.atan2(x));
    vm.define(475, "tan", |_: &Vm, x: f32| x.tan());
    // In QuakeWorld this number is mvdsv's precache_vwep_model.
    let log = if vm.family() == Family::NetQuake { 532 } else { 0 };
    vm.define(log, "log", |_: &Vm, x: f32| x.ln());
}

fn make_vectors(game: &Game, angles: Vector) {
    let [forward, right, up] = angle_vectors(angles);
    game.vm.set(game.globals.v_forward, forward);
    game.vm.set(game.globals.v_right, right);
    game.vm.set(game.globals.v_up, up);
}

/// A point in the unit ball.
fn random_vector(vm: &Vm) -> Vector {
    loop {
        let point = [(); 3].map(|()| vm.random() * 2.0 - 1.0);
        if point.iter().map(|x| x * x).sum::<f32>() < 1.0 {
            return point;
        }
    }
}

fn fold(call: &Call, pick: impl Fn(f32, f32) -> f32) -> f32 {
    (1..call.count()).map(|index| call.arg(index)).fold(call.arg(0), pick)
}

/// Left for a positive distance, right for a negative one.
fn shift_bits(_: &Vm, Int(bits): Int, Int(by): Int) -> f32 {
    let distance = by.unsigned_abs();
    (if by < 0 { bits.unbounded_shr(distance) } else { bits.unbounded_shl(distance) }) as f32
}
