//! Numbers, vectors and angles.

use glam::Vec3;
use multiprogs_dat::truncate;
use multiprogs_vm::{Call, Family, Intrinsic, Vector, Vm};

use super::table::{Int, Optional, Table};
use crate::angles::{Precision, angles_with_roll};
use crate::{Game, angle_vectors, trig};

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
    vm.define(51, "vectoangles", move |_: &Vm, forward: Vector, up: Optional<Vector>| {
        up.0.map_or_else(|| precision.angles(forward), |up| angles_with_roll(forward, up))
    });
    vm.define(0, "crossproduct", |_: &Vm, a: Vector, b: Vector| {
        Vec3::from(a).cross(b.into()).to_array()
    });

    // Engines compute these in double precision, which decides the last bit. Unlike each
    // system's own library, ours and `libm` give the same bits everywhere.
    vm.define(60, "sin", |_: &Vm, x: f32| trig::sin_cos(x).0);
    vm.define(61, "cos", |_: &Vm, x: f32| trig::sin_cos(x).1);
    vm.define(97, "pow", |_: &Vm, x: f32, power: f32| libm::pow(x.into(), power.into()) as f32);
    vm.define(91, "randomvec", random_vector);
    vm.define(94, "min", |call: &Call| extreme(call, |a, b| a < b));
    vm.define(95, "max", |call: &Call| extreme(call, |a, b| a > b));
    vm.define(96, "bound", bound);
    // The second remainder is for a tiny negative angle, which rounds up to 360.
    vm.define(102, "anglemod", |_: &Vm, degrees: f32| degrees.rem_euclid(360.0) % 360.0);
    vm.define(218, "bitshift", shift_bits);
    vm.define(245, "mod", |_: &Vm, x: f32, y: f32| if y == 0.0 { 0.0 } else { x % y });
    vm.define(471, "asin", |_: &Vm, x: f32| libm::asin(x.into()) as f32);
    vm.define(472, "acos", |_: &Vm, x: f32| libm::acos(x.into()) as f32);
    vm.define(473, "atan", |_: &Vm, x: f32| libm::atan(x.into()) as f32);
    vm.define(474, "atan2", |_: &Vm, y: f32, x: f32| trig::atan2(y, x) as f32);
    vm.define(475, "tan", |_: &Vm, x: f32| libm::tan(x.into()) as f32);
    // In QuakeWorld this number is mvdsv's precache_vwep_model.
    let log = if vm.family() == Family::NetQuake { 532 } else { 0 };
    vm.define(log, "log", logarithm);
    vm.define(0, "logarithm", logarithm);
    vm.define(0, "ftoi", |_: &Vm, x: f32| truncate(x));
    vm.define(0, "itof", int_to_float);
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

/// The argument that beats all others. Ties and NaNs go as on mvdsv.
fn extreme(call: &Call, beats: impl Fn(f32, f32) -> bool) -> f32 {
    let better = |best, next| if beats(next, best) { next } else { best };
    match call.count() {
        2 => better(call.arg(1), call.arg(0)),
        count => (1..count).map(|index| call.arg(index)).fold(call.arg(0), better),
    }
}

/// Engines differ on bounds that are the wrong way round.
fn bound(vm: &Vm, low: f32, x: f32, high: f32) -> f32 {
    match x {
        _ if x < low || low >= high && vm.family() == Family::QuakeWorld => low,
        _ if x > high => high,
        _ => x,
    }
}

fn logarithm(_: &Vm, x: f32, base: Optional<f32>) -> f32 {
    (libm::log(x.into()) / base.0.map_or(1.0, |base| libm::log(base.into()))) as f32
}

/// With a `shift`, only `width` bits from there count: by default the 24 that a float holds.
fn int_to_float(_: &Vm, number: i32, shift: Optional<Int>, width: Optional<Int>) -> f32 {
    let Some(Int(shift)) = shift.0 else { return number as f32 };
    let mask = 1u32.unbounded_shl(width.0.map_or(24, |width| width.0 as u32)).wrapping_sub(1);
    ((number as u32).unbounded_shr(shift as u32) & mask) as f32
}

/// Left for a positive distance, right for a negative one.
fn shift_bits(_: &Vm, Int(bits): Int, Int(by): Int) -> f32 {
    let distance = by.unsigned_abs();
    (if by < 0 { bits.unbounded_shr(distance) } else { bits.unbounded_shl(distance) }) as f32
}
